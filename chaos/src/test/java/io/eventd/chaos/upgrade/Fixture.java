package io.eventd.chaos.upgrade;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.eventd.core.config.Pipeline;
import io.eventd.core.pipelinefile.PipelineFile;
import io.eventd.testing.SharedServices;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import java.util.zip.GZIPInputStream;
import org.apache.commons.io.FileUtils;
import tools.jackson.databind.json.JsonMapper;

/**
 * Loads one pipeline of a release's fixture into the shared services and a data directory. The fixture's README
 * describes its files.
 */
final class Fixture {
    private static final Path ROOT = Path.of("src/test/fixtures/3325008");

    /** A path in Flink's {@code _metadata}: two bytes of length, then the text, as {@code writeUTF} encodes it. */
    private static final Pattern STORED_PATH = Pattern.compile("(?s)(.)(.)file:/tmp/eventd/[a-z]+");

    private final Path directory;
    private final Pipeline pipeline;
    private final FixtureTopics topics;
    private final FixtureRedis redis;

    /** Maps each topic id in the fixture to that of the recreated topic, since Kafka lets no client choose an id. */
    private final Map<String, String> topicIds;

    /** Creates the pipeline's topics with the fixture's records, and deletes its Redis keys. */
    Fixture(String pipelineName) throws IOException {
        directory = ROOT.resolve(pipelineName);
        pipeline = readPipeline(pipelineName, "pipeline.yaml");
        topics = new FixtureTopics(pipeline);
        redis = new FixtureRedis(pipeline);
        topicIds = topics.recreate(parseLines(readText("topics"), FixtureTopics.Topic.class));
        topics.append(readRecords("records"));
        redis.replaceKeys(List.of());
    }

    static Path resolve(String relativePath) {
        return ROOT.resolve(relativePath);
    }

    static Pipeline readPipeline(String pipelineName, String fileName) {
        return SharedServices.withSharedAddresses(
                PipelineFile.read(ROOT.resolve(pipelineName).resolve(fileName), Map.of()));
    }

    Pipeline getPipeline() {
        return pipeline;
    }

    FixtureTopics getTopics() {
        return topics;
    }

    FixtureRedis getRedis() {
        return redis;
    }

    List<FixtureTopics.KafkaRecord> readRecords(String name) throws IOException {
        return parseLines(readText(name), FixtureTopics.KafkaRecord.class);
    }

    List<FixtureRedis.RedisKey> readRedisKeys(String name) throws IOException {
        return parseLines(replaceTopicIds(readText(name)), FixtureRedis.RedisKey.class);
    }

    /** Copies the data directory to {@code target}, and returns the aggregator's directory in it. */
    Path copyDataDirectory(Path target) throws IOException {
        FileUtils.copyDirectory(directory.resolve("data").toFile(), target.toFile());
        try (Stream<Path> files = Files.walk(target)) {
            for (Path file : files.filter(path -> path.endsWith("_metadata")).toList()) {
                String metadata = replaceTopicIds(Files.readString(file, ISO_8859_1));
                Files.writeString(file, relocatePaths(metadata, target), ISO_8859_1);
            }
        }
        return target.resolve("aggregator");
    }

    /** A checkpoint refers to its shared files by absolute path. */
    private static String relocatePaths(String metadata, Path dataDirectory) {
        String prefix = new String(("file:" + dataDirectory.toAbsolutePath()).getBytes(UTF_8), ISO_8859_1);
        return STORED_PATH.matcher(metadata).replaceAll(match -> {
            int oldLength = match.group(1).charAt(0) << 8 | match.group(2).charAt(0);
            int length = oldLength - (match.end() - match.end(2)) + prefix.length();
            return Matcher.quoteReplacement("" + (char) (length >> 8) + (char) (length & 0xFF) + prefix);
        });
    }

    private String replaceTopicIds(String text) {
        String replaced = text;
        for (Map.Entry<String, String> ids : topicIds.entrySet()) {
            replaced = replaced.replace(ids.getKey(), ids.getValue());
        }
        return replaced;
    }

    private String readText(String name) throws IOException {
        try (var in = new GZIPInputStream(Files.newInputStream(directory.resolve(name + ".jsonl.gz")))) {
            return new String(in.readAllBytes(), UTF_8);
        }
    }

    private static <T> List<T> parseLines(String jsonLines, Class<T> type) {
        return jsonLines
                .lines()
                .map(line -> JsonMapper.shared().readValue(line, type))
                .toList();
    }
}
