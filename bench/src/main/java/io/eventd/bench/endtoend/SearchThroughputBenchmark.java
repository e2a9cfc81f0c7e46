package io.eventd.bench.endtoend;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.eventd.bench.environment.BenchmarkEnvironment;
import io.eventd.bench.environment.BenchmarkTarget;
import io.eventd.bench.environment.Measurements;
import io.eventd.bench.environment.TemporaryPipeline;
import io.eventd.bench.report.MarkdownTable;
import io.eventd.bench.report.SampleStatistics;
import io.eventd.bench.workload.InputDataset;
import io.eventd.bench.workload.Workload;
import io.eventd.core.FatalException;
import io.eventd.core.config.Pipeline;
import io.eventd.core.config.TargetConfig;
import io.eventd.core.http.EndpointClient;
import io.eventd.kafka.KafkaClientFactory;
import io.eventd.kafka.TargetGroups;
import io.eventd.kafka.TopicReader;
import io.eventd.kafka.status.ResultTopicOffsets;
import io.eventd.kafka.status.TargetStatus;
import io.eventd.projector.Projector;
import io.eventd.projector.delivery.Delivery;
import io.eventd.projector.launch.TargetProjectors;
import io.eventd.projector.search.DocumentWriter;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.regex.Pattern;
import java.util.stream.Gatherers;
import tools.jackson.databind.JsonNode;

/**
 * Measures the search target, from the results topics to the index, against plain bulk indexing. That sends the same
 * documents without versions, from request bodies that are already in memory.
 */
public final class SearchThroughputBenchmark {
    private static final int BATCH_SIZE = 1000;
    private static final int BATCHES_IN_FLIGHT = 3;

    private final Pipeline pipeline;
    private final EndpointClient client;
    private final String indexPath;
    private final List<String> plainActions = new ArrayList<>();
    private final Set<String> resultIds = new HashSet<>();

    private record Round(double targetSeconds, double plainSeconds) {}

    private SearchThroughputBenchmark(Pipeline pipeline, EndpointClient client) {
        this.pipeline = pipeline;
        this.client = client;
        indexPath =
                "/" + ((TargetConfig.SearchIndex) pipeline.targets().getFirst().destination()).index();
    }

    public static String measure(BenchmarkEnvironment environment, InputDataset input, String url, int rounds)
            throws IOException {
        BenchmarkTarget target =
                environment.target().withSetting("targets", "search: {type: opensearch, url: '" + url + "'}");
        List<Round> measured = new ArrayList<>();
        int resultCount;
        try (TemporaryPipeline temporary = target.createPipeline(Workload.DEFAULT, input);
                EndpointClient client = new EndpointClient(
                        temporary.pipeline().targets().getFirst().http(), Duration.ofMinutes(1))) {
            System.err.println("Loading " + input);
            long finalWatermarkMillis = input.load(temporary.pipeline());
            ProjectorThroughputBenchmark.runAggregator(environment, temporary, input, finalWatermarkMillis);
            SearchThroughputBenchmark benchmark = new SearchThroughputBenchmark(temporary.pipeline(), client);
            ResultTopicOffsets offsets = benchmark.readResults();
            resultCount = benchmark.plainActions.size();
            System.err.println("Warming up, in seconds: " + benchmark.measureRound(offsets));
            while (measured.size() < rounds) {
                measured.add(benchmark.measureRound(offsets));
                System.err.println("In seconds: " + measured.getLast());
            }
        }
        MarkdownTable table = new MarkdownTable("Path", "Results per second", "Share of plain bulk indexing, %");
        table.addRow("Plain bulk indexing", SampleStatistics.of(measured, round -> resultCount / round.plainSeconds));
        table.addRow(
                "Search target",
                SampleStatistics.of(measured, round -> resultCount / round.targetSeconds),
                SampleStatistics.of(measured, round -> 100 * round.plainSeconds / round.targetSeconds));
        return "### Into a search index\n\nThe default pipeline: %s, and %s results.\n\n%s"
                .formatted(input, SampleStatistics.formatInteger(resultCount), table);
    }

    private ResultTopicOffsets readResults() {
        DocumentWriter documents = new DocumentWriter();
        Pattern version = Pattern.compile(",\"version\":\\d+,\"version_type\":\"external\"");
        try (TopicReader reader = TopicReader.open(KafkaClientFactory.of(pipeline))) {
            ResultTopicOffsets offsets =
                    ResultTopicOffsets.fetch(pipeline, reader, TopicReader.EndOffsetMode.LAST_STABLE_OFFSET);
            reader.read(offsets.startOffsets(), offsets.endOffsets(), record -> {
                Delivery delivery = new Delivery(record);
                resultIds.add(delivery.computeResultId());
                plainActions.add(version.matcher(new String(documents.formatAction(delivery), UTF_8))
                        .replaceFirst(""));
            });
            return offsets;
        }
    }

    private Round measureRound(ResultTopicOffsets offsets) {
        double targetSeconds = timeTarget(offsets);
        JsonNode mappings = sendRequest("GET", "/_mapping", "").iterator().next();
        verifyAndDeleteIndex();
        sendRequest("PUT", "", mappings.toString());
        double plainSeconds = timePlainBulk();
        verifyAndDeleteIndex();
        return new Round(targetSeconds, plainSeconds);
    }

    /** The target creates the index once it has joined its group, and the time counts from then. */
    private double timeTarget(ResultTopicOffsets offsets) {
        TargetConfig configured = pipeline.targets().getFirst();
        // A new name gives each round a consumer group without offsets.
        TargetConfig target = new TargetConfig(
                UUID.randomUUID().toString(),
                configured.type(),
                List.of(),
                configured.http(),
                configured.destination());
        try (TargetGroups groups = new TargetGroups(pipeline);
                Projector _ = TargetProjectors.start(pipeline, target)) {
            Measurements.waitUntil(() -> client.sendJson("GET", indexPath, "").isSuccessful());
            long startNanos = System.nanoTime();
            Measurements.waitUntil(() -> TargetStatus.of(target, groups.fetchOffsets(target), offsets)
                            .lag()
                    == 0);
            return Measurements.secondsSince(startNanos);
        }
    }

    private double timePlainBulk() {
        List<byte[]> bodies = plainActions.stream()
                .gather(Gatherers.windowFixed(BATCH_SIZE))
                .map(actions -> String.join("", actions).getBytes(UTF_8))
                .toList();
        Map<String, String> headers = Map.of("Content-Type", "application/x-ndjson");
        long startNanos = System.nanoTime();
        try (ExecutorService senders = Executors.newFixedThreadPool(BATCHES_IN_FLIGHT)) {
            bodies.forEach(body ->
                    senders.execute(() -> client.send("POST", indexPath + "/_bulk?filter_path=errors", headers, body)));
        }
        return Measurements.secondsSince(startNanos);
    }

    private void verifyAndDeleteIndex() {
        sendRequest("POST", "/_refresh", "");
        long documentCount = sendRequest("GET", "/_count", "").path("count").asLong();
        sendRequest("DELETE", "", "");
        if (documentCount != resultIds.size()) {
            throw new FatalException(
                    "The index holds " + documentCount + " documents for " + resultIds.size() + " results.");
        }
    }

    private JsonNode sendRequest(String method, String path, String json) {
        EndpointClient.Response response = client.sendJson(method, indexPath + path, json);
        if (!response.isSuccessful()) {
            throw new FatalException(method + " " + indexPath + path + " failed: " + response.body());
        }
        return response.body();
    }
}
