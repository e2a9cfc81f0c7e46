package io.eventd.cli.scaffold;

import io.eventd.cli.scaffold.SourceSample.Origin;
import io.eventd.core.FatalException;
import io.eventd.core.config.Pipeline;
import io.eventd.core.config.SchemaSettings;
import io.eventd.core.config.SourceConfig;
import io.eventd.core.event.RecordHeaders;
import io.eventd.formats.EventFile;
import io.eventd.formats.FormatDetector;
import io.eventd.formats.csv.CsvInputFormat;
import io.eventd.formats.spi.FileRecord;
import io.eventd.formats.spi.LookaheadBuffer;
import io.eventd.formats.spi.TextFiles;
import io.eventd.kafka.TopicSampler;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.apache.commons.lang3.ArrayUtils;
import org.apache.kafka.clients.consumer.ConsumerRecord;

/** Reads a sample of a file or of topics, and detects its format. */
public final class SourceSampler {
    private static final int MAX_FILE_RECORDS = 10_000;
    private static final long MAX_FILE_BYTES = 16 << 20;
    private static final Duration KAFKA_TIMEOUT = Duration.ofSeconds(15);
    private static final SourceConfig.Format JSON = new SourceConfig.Format.Json(List.of());

    private SourceSampler() {}

    /** Reads the first records. The topic is named after the file, so that {@code run} and {@code send} match them. */
    public static SourceSample sampleFile(Path path, InputSettings settings) {
        String topic =
                Identifiers.toIdentifier(String.valueOf(path.getFileName()).replaceFirst("\\..*", ""), "events");
        List<SourceConfig.Format> binaryFormats = settings.listBinaryFormats();
        try (EventFile file = EventFile.open(
                path,
                input -> binaryFormats.isEmpty() ? FormatDetector.detectFormat(input) : binaryFormats.getFirst(),
                List.of())) {
            List<ConsumerRecord<byte[], byte[]>> records = new ArrayList<>();
            long byteCount = 0;
            for (FileRecord next = file.readRecord();
                    next != null && records.size() < MAX_FILE_RECORDS && byteCount < MAX_FILE_BYTES;
                    next = file.readRecord()) {
                ConsumerRecord<byte[], byte[]> record = new ConsumerRecord<>(topic, 0, 0, null, next.value());
                if (next.layoutHeader() != null) {
                    record.headers().add(RecordHeaders.LAYOUT, next.layoutHeader());
                }
                records.add(record);
                byteCount += next.value().length;
            }
            SourceSample sample = decodeSample(topic, Origin.FILE, file.getFormat(), records);
            if (sample.isEmpty()) {
                throw new FatalException(file.getName() + " has no event that can be read as JSON, CSV or Avro."
                        + " For Protobuf, pass its .proto file as --schema.");
            }
            return sample;
        }
    }

    public static List<SourceSample> sampleTopics(List<String> topics, InputSettings settings) {
        Pipeline connection = settings.createConnection(topics);
        List<SourceConfig.Format> binaryFormats = settings.listBinaryFormats();
        try (TopicSampler sampler = new TopicSampler(connection, KAFKA_TIMEOUT)) {
            return connection.sources().getFirst().topics().stream()
                    .map(topic -> sampleTopic(sampler, topic, binaryFormats))
                    .toList();
        }
    }

    private static SourceSample sampleTopic(
            TopicSampler sampler, String topic, List<SourceConfig.Format> binaryFormats) {
        List<ConsumerRecord<byte[], byte[]>> records = sampler
                .readRecentRecords(topic)
                .orElseThrow(() -> new FatalException("The topic " + topic + " does not exist."))
                .stream()
                .filter(record -> record.value() != null)
                .toList();
        return detectAndDecode(
                topic, sampler.isCompacted(topic) ? Origin.COMPACTED_TOPIC : Origin.TOPIC, records, binaryFormats);
    }

    /** Selects the first format that decodes most of the records. */
    static SourceSample detectAndDecode(
            String topic,
            Origin origin,
            List<ConsumerRecord<byte[], byte[]>> records,
            List<SourceConfig.Format> binaryFormats) {
        List<SourceConfig.Format> formats = new ArrayList<>(List.of(JSON));
        formats.addAll(binaryFormats);
        // The records that `send` wrote from a container file carry their schema.
        formats.add(new SourceConfig.Format.Avro(new SchemaSettings.None()));
        detectCsvFormat(topic, records).ifPresent(formats::add);
        for (SourceConfig.Format format : formats) {
            SourceSample sample = decodeSample(topic, origin, format, records);
            if (2 * sample.events().size() >= records.size()) {
                return sample;
            }
        }
        throw new FatalException("Most records of " + topic + " are not JSON or CSV"
                + (binaryFormats.isEmpty()
                        ? ". For Avro or Protobuf, pass --registry URL or --schema FILE."
                        : ", and do not match --registry or --schema."));
    }

    private static Optional<SourceConfig.Format> detectCsvFormat(
            String topic, List<ConsumerRecord<byte[], byte[]>> records) {
        if (records.stream().anyMatch(record -> record.headers().lastHeader(RecordHeaders.LAYOUT) != null)) {
            return Optional.of(new SourceConfig.Format.Csv(List.of(), null, null, List.of()));
        }
        ByteArrayOutputStream rows = new ByteArrayOutputStream();
        records.forEach(record -> rows.writeBytes(TextFiles.appendLineFeed(record.value())));
        SourceConfig.Format.Csv csv = CsvInputFormat.detectSettings(
                new LookaheadBuffer(topic, new ByteArrayInputStream(rows.toByteArray())), false);
        boolean isText = records.stream().allMatch(record -> ArrayUtils.indexOf(record.value(), (byte) 0) < 0);
        return isText && csv.columns().size() > 1 ? Optional.of(csv) : Optional.empty();
    }

    private static SourceSample decodeSample(
            String topic, Origin origin, SourceConfig.Format format, List<ConsumerRecord<byte[], byte[]>> records) {
        return new SourceSample(
                topic, origin, format, new SampleDecoder(format).decodeRecords(records), records.size());
    }
}
