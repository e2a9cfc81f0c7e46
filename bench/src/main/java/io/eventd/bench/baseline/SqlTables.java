package io.eventd.bench.baseline;

import static java.util.stream.Collectors.joining;

import io.eventd.bench.workload.DatasetProfile;
import io.eventd.core.config.SourceConfig;
import java.time.Duration;
import java.util.Arrays;
import java.util.Collection;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;

/** The DDL of the Kafka tables that {@link FlinkSqlBaseline} reads and writes. */
final class SqlTables {
    /** Flink derives the Avro schema from the columns, so they must match {@code order.avsc} exactly. */
    private static final String AVRO_COLUMNS = """
            id STRING NOT NULL, `type` STRING NOT NULL, version INT NOT NULL, source STRING NOT NULL,
            eventTime BIGINT NOT NULL, userId STRING NOT NULL, amount DECIMAL(18, 2) NOT NULL, symbol STRING,
            status STRING NOT NULL, ip STRING NOT NULL, channel STRING NOT NULL,
            attributes ROW<region STRING NOT NULL, vip BOOLEAN NOT NULL> NOT NULL""";

    /** bin/bench generates this class from {@code order.proto}. */
    private static final String PROTOBUF_CLASS = "io.eventd.bench.generated.Order";

    private SqlTables() {}

    static String buildSourceDdl(BaselineJobSpec job, SourceConfig source) {
        SourceConfig.Table table = source.table();
        String columns;
        Map<String, String> options;
        if (table == null) {
            columns = formatColumns(job, source) + ", " + formatTimeColumns(job, source);
            options = new HashMap<>(selectFormatOptions(source.format()));
            options.put("scan.startup.mode", "earliest-offset");
        } else if (table.debezium()) {
            // Flink retracts the envelope's before, so it needs neither the key nor state for each row.
            columns = formatColumns(job, source);
            options = new HashMap<>(Map.of("format", "debezium-json", "scan.startup.mode", "earliest-offset"));
        } else {
            columns = "%s STRING PRIMARY KEY NOT ENFORCED, %s, %s"
                    .formatted(table.key().getFirst(), formatColumns(job, source), formatTimeColumns(job, source));
            options = new HashMap<>(Map.of("connector", "upsert-kafka", "key.format", "raw", "value.format", "json"));
        }
        options.put("topic", source.topics().getFirst());
        return "CREATE TABLE `%s` (%s) WITH (%s)"
                .formatted(source.name(), columns, formatKafkaOptions(job.consumer(), options));
    }

    /** A running total updates its results, so it needs a sink with a key. */
    static String buildSinkDdl(BaselineJobSpec job) {
        Map<String, String> options = new HashMap<>(Map.of("value.format", "raw"));
        if (job.hasRunningTotals()) {
            options.putAll(
                    Map.of("connector", "upsert-kafka", "key.format", "raw", "value.fields-include", "EXCEPT_KEY"));
        }
        return "CREATE TABLE results (%sline STRING) WITH (%s)"
                .formatted(
                        job.hasRunningTotals() ? "dimensionValue STRING PRIMARY KEY NOT ENFORCED, " : "",
                        formatSinkOptions(job, options));
    }

    /** Adds the options that write to the job's results topic exactly once. */
    static String formatSinkOptions(BaselineJobSpec job, Map<String, String> connectorOptions) {
        Map<String, String> options = new HashMap<>(connectorOptions);
        options.putAll(Map.of(
                "topic",
                job.resultsTopic(),
                "sink.delivery-guarantee",
                "exactly-once",
                "sink.transaction-naming-strategy",
                "POOLING",
                "sink.transactional-id-prefix",
                job.pipeline().name()));
        return formatKafkaOptions(job.producer(), options);
    }

    /** Window table functions do not support late updates, so the watermark delay includes the lateness. */
    private static String formatTimeColumns(BaselineJobSpec job, SourceConfig source) {
        return """
                written TIMESTAMP_LTZ(3) METADATA FROM 'timestamp' VIRTUAL,
                rowTime AS TO_TIMESTAMP_LTZ(eventTime, 3),
                WATERMARK FOR rowTime AS rowTime - %s""".formatted(formatInterval(source.time().outOfOrderMillis() + job.latenessMillis()));
    }

    static String formatInterval(long millis) {
        Duration duration = Duration.ofMillis(millis);
        return String.format(
                Locale.ROOT,
                "INTERVAL '%02d:%02d:%02d.%03d' HOUR TO SECOND(3)",
                duration.toHours(),
                duration.toMinutesPart(),
                duration.toSecondsPart(),
                duration.toMillisPart());
    }

    private static Map<String, String> selectFormatOptions(SourceConfig.Format format) {
        return switch (format) {
            case SourceConfig.Format.Json _ -> Map.of("format", "json");
            case SourceConfig.Format.Csv _ -> Map.of("format", "csv");
            case SourceConfig.Format.Avro _ -> Map.of("format", "avro");
            case SourceConfig.Format.Protobuf _ ->
                Map.of("format", "protobuf", "protobuf.message-class-name", PROTOBUF_CLASS);
        };
    }

    /** Declares only the columns that the job reads, where the format allows that. */
    private static String formatColumns(BaselineJobSpec job, SourceConfig source) {
        return switch (source.format()) {
            case SourceConfig.Format.Json _ -> formatColumns(job.getFields(source), "DECIMAL(18, 2)");
            case SourceConfig.Format.Csv _ ->
                formatColumns(Arrays.asList(DatasetProfile.CSV_COLUMNS.split(",")), "DECIMAL(18, 2)");
            case SourceConfig.Format.Avro _ -> AVRO_COLUMNS;
            case SourceConfig.Format.Protobuf _ -> formatColumns(job.getFields(source), "DOUBLE");
        };
    }

    private static String formatColumns(Collection<String> names, String amountType) {
        return names.stream()
                .map(name -> "`" + name + "` "
                        + switch (name) {
                            case "eventTime" -> "BIGINT";
                            case "amount" -> amountType;
                            case "items" -> "ARRAY<ROW<sku STRING, price DECIMAL(7, 2), quantity INT>>";
                            default -> "STRING";
                        })
                .collect(joining(", "));
    }

    static String formatKafkaOptions(Map<Object, Object> clientProperties, Map<String, String> connectorOptions) {
        Map<String, Object> options = new HashMap<>(connectorOptions);
        options.putIfAbsent("connector", "kafka");
        clientProperties.forEach((name, value) -> options.put("properties." + name, value));
        return options.entrySet().stream()
                .map(option -> "'" + option.getKey() + "' = '" + option.getValue() + "'")
                .collect(joining(", "));
    }
}
