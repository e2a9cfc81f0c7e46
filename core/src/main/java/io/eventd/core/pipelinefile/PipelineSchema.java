package io.eventd.core.pipelinefile;

import static io.eventd.core.pipelinefile.SchemaTypes.createDuration;
import static io.eventd.core.pipelinefile.SchemaTypes.createKeyword;
import static io.eventd.core.pipelinefile.SchemaTypes.createList;
import static io.eventd.core.pipelinefile.SchemaTypes.createMap;
import static io.eventd.core.pipelinefile.SchemaTypes.createPattern;
import static io.eventd.core.pipelinefile.SchemaTypes.createScalar;
import static io.eventd.core.pipelinefile.SchemaTypes.createSection;
import static io.eventd.core.pipelinefile.SchemaTypes.createUnion;

import java.util.List;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.node.ObjectNode;

/**
 * The JSON Schema of the pipeline file. Its keys and keywords are the parsers' own lists, and generation fails unless
 * exactly those keys are described. It accepts every valid file, and leaves expressions and combinations to the parser.
 */
public final class PipelineSchema {
    private PipelineSchema() {}

    public static String formatSchema() {
        ObjectNode root = createSection(PipelineFile.SETTINGS)
                .require(
                        "name",
                        createPattern(PipelineFile.NAME_PATTERN),
                        "Prefixes Redis keys, topics and consumer groups.")
                .allow("kafka", describeKafka(), "The connection to Kafka.")
                .allow("redis", describeRedis(), "The connection to Redis.")
                .allow("flink", createMap(SchemaTypes.createAny()), "Flink options, over eventd's defaults.")
                .allow("models", createMap(createScalar()), "ONNX files by name, for predict.")
                .allow("source", SchemaTypes.createReference("source"), "The only source.")
                .allow("sources", createMap(SchemaTypes.createReference("source")), "Several sources by name.")
                .allow("streams", createMap(describeStream()), "Streams by name.")
                .require("metrics", createMap(describeMetric()), "Metrics by name.")
                .allow("targets", createMap(describeTarget()), "Search indexes and webhooks by name.")
                .build()
                .put("$schema", "http://json-schema.org/draft-07/schema#")
                .put("title", "eventd pipeline file");
        root.putObject("definitions").set("source", describeSource());
        return JsonMapper.shared().writerWithDefaultPrettyPrinter().writeValueAsString(root) + "\n";
    }

    private static ObjectNode describeKafka() {
        return createSection(ConnectionConfigParser.KAFKA_SETTINGS)
                .allow("bootstrap", createList(), "One or more host:port. Default: an embedded broker.")
                .allow("properties", createMap(SchemaTypes.createAny()), "Client properties, such as TLS and SASL.")
                .build();
    }

    private static ObjectNode describeRedis() {
        return createSection(ConnectionConfigParser.REDIS_SETTINGS)
                .allow("uri", createScalar(), "redis://, rediss:// or redis-sentinel://. Default: a local server.")
                .allow(
                        "cluster",
                        createKeyword(KeyedStepParser.BOOLEANS),
                        "Whether uri lists nodes of a Redis Cluster. Default: false.")
                .build();
    }

    private static ObjectNode describeSource() {
        return createSection(SourceConfigParser.SETTINGS)
                .require("topics", createList(), "The input topics.")
                .allow("format", createKeyword(FormatConfigParser.FORMATS), "The format of the records. Default: json.")
                .allow("columns", createList(), "The names of the CSV columns.")
                .allow("separator", createScalar(), "The CSV separator: one character, or tab.")
                .allow("decimal", createScalar(), "The decimal separator in CSV: comma or point.")
                .allow("nulls", createList(), "Texts that mean null.")
                .allow("registry", describeRegistry(), "The schema registry, for Avro or Protobuf.")
                .allow("schema", createScalar(), "A schema file, for Avro or Protobuf without a registry.")
                .allow("message", createScalar(), "The Protobuf message type in the schema file.")
                .allow("fields", createMap(createScalar()), "Computed fields by name.")
                .allow("key", createList(), "The primary key, which makes this source a table.")
                .allow("changelog", createKeyword(SourceConfigParser.CHANGELOGS), "The envelope of a table's changes.")
                .allow("start", createScalar(), "Where the first start reads: earliest, latest or an instant.")
                .allow("time", describeTime(), "The event time.")
                .allow("dedupe", describeDedupe(), "Drops events with a repeated id.")
                .build();
    }

    private static ObjectNode describeTls() {
        return createSection(HttpConfigParser.TLS_SETTINGS)
                .allow("truststore", createScalar(), "The file with the trusted certificates.")
                .allow("truststore-password", createScalar(), "The password of truststore.")
                .allow("keystore", createScalar(), "The file with the client's certificate and key.")
                .allow("keystore-password", createScalar(), "The password of keystore.")
                .build();
    }

    private static ObjectNode describeTarget() {
        return createSection(TargetConfigParser.SETTINGS)
                .require("type", createKeyword(TargetConfigParser.TYPES), "The kind of target.")
                .require("url", createScalar(), "An http:// or https:// URL.")
                .allow("metrics", createList(), "The metrics whose results it receives. Default: all.")
                .allow("index", createPattern(TargetConfigParser.INDEX_PATTERN), "Default: <name>-metrics.")
                .allow("body", SchemaTypes.createAny(), "A webhook's JSON template. Default: the MetricRecord.")
                .allow("resolved-body", SchemaTypes.createAny(), "The template for a retraction. Default: body.")
                .allow("username", createScalar(), "The user, for basic authentication.")
                .allow("password", createScalar(), "The password, for basic authentication.")
                .allow("token", createScalar(), "A bearer token.")
                .allow("api-key", createScalar(), "An encoded Elasticsearch API key.")
                .allow("headers", createMap(createScalar()), "HTTP headers by name.")
                .allow("tls", describeTls(), "Certificates for https.")
                .build();
    }

    private static ObjectNode describeRegistry() {
        return createSection(SchemaConfigParser.REGISTRY_SETTINGS)
                .require("url", createScalar(), "An http:// or https:// URL.")
                .allow("username", createScalar(), "The user, for basic authentication.")
                .allow("password", createScalar(), "The password, for basic authentication.")
                .allow("token", createScalar(), "A bearer token.")
                .allow("tls", describeTls(), "Certificates for https.")
                .build();
    }

    private static ObjectNode describeTime() {
        return createSection(SourceConfigParser.TIME_SETTINGS)
                .allow("field", createScalar(), "The field with the event time. Default: the Kafka timestamp.")
                .allow("unit", createScalar(), "The unit of a numeric time: s, ms, us or ns.")
                .allow("format", createScalar(), "The pattern of a textual time.")
                .allow("zone", createScalar(), "The zone of times without an offset. Default: UTC.")
                .allow("out-of-order", createDuration(), "How long a window waits before it closes. Default: 10s.")
                .allow("lateness", createDuration(), "How long a closed window accepts corrections. Default: 1m.")
                .allow("idle", createDuration(), "When a partition without records counts as idle. Default: 1m.")
                .build();
    }

    private static ObjectNode describeDedupe() {
        return createSection(SourceConfigParser.DEDUPE_SETTINGS)
                .require("fields", createList(), "The fields that identify an event.")
                .require("within", createDuration(), "The greatest difference between the times of duplicates.")
                .build();
    }

    private static ObjectNode describeStream() {
        ObjectNode lookup = createSection(KeyedStepParser.LOOKUP_SETTINGS)
                .require("table", createScalar(), "The name of a source with a key.")
                .require("key", createList(), "An expression for each field of the table's key.")
                .build();
        ObjectNode join = createSection(KeyedStepParser.JOIN_SETTINGS)
                .require("from", createList(), "The sources or streams of the other rows.")
                .require("match", createScalar(), "A condition with an equality between the two rows.")
                .require("within", createDuration(), "How much later the other row may be.")
                .allow("before", createDuration(), "How much earlier the other row may be. Default: 0s.")
                .allow(
                        "all",
                        createKeyword(KeyedStepParser.BOOLEANS),
                        "Whether each match gives a row. Default: false.")
                .build();
        ObjectNode sequence = createSection(KeyedStepParser.SEQUENCE_SETTINGS)
                .allow("by", createList(), "The expressions that identify a sequence.")
                .allow("expire", createDurationOrNever(), "How long a key without events keeps its history.")
                .build();
        return createSection(StreamConfigParser.SETTINGS)
                .allow("from", createList(), "The sources or streams to read.")
                .allow("unnest", createMap(createScalar()), "The name of the element, and the array.")
                .allow("lookup", createMap(lookup), "Rows of tables, by the name that each gets.")
                .allow("join", createMap(join), "Rows of other streams, by the name that each gets.")
                .allow("sequence", sequence, "Orders the rows of each key by time.")
                .allow("fields", createMap(createScalar()), "Computed fields by name.")
                .allow("where", createScalar(), "The condition that a row must satisfy.")
                .build();
    }

    private static ObjectNode describeMetric() {
        ObjectNode top = createSection(MetricConfigParser.TOP_SETTINGS)
                .require("n", createPattern("\\d+"), "The number of groups to keep.")
                .require("by", createScalar(), "The name of the value to rank by.")
                .allow("per", createList(), "The expressions of the metric's by that have separate rankings.")
                .allow("order", createKeyword(MetricConfigParser.ORDERS), "Default: descending.")
                .build();
        return createSection(MetricConfigParser.SETTINGS)
                .allow("from", createList(), "The sources or streams to aggregate.")
                .allow("where", createScalar(), "The condition that an event must satisfy.")
                .allow("by", createList(), "The expressions to group by.")
                .allow("window", createUnion(describeWindow(), createDuration()), "Default: a running total.")
                .require("values", createMap(createScalar()), "Aggregate expressions by name.")
                .allow("having", createScalar(), "The condition that a result must satisfy.")
                .allow("top", top, "Publishes a ranking of the groups.")
                .allow("emit", createKeyword(MetricConfigParser.EMIT_MODES), "Whether open windows are published.")
                .allow("lateness", createDuration(), "Overrides the source's time.lateness.")
                .allow("ttl", createDurationOrNever(), "How long a result stays in Redis.")
                .allow("keep", createList(MetricConfigParser.RETENTION_MODES), "What Redis keeps. Default: windows.")
                .build();
    }

    private static ObjectNode describeWindow() {
        return createSection(WindowConfigParser.SETTINGS)
                .allow("size", createDuration(), "The length of each window.")
                .allow("slide", createDuration(), "The interval between window starts. Default: size.")
                .allow("offset", createDuration(), "Shifts the window bounds.")
                .allow("zone", createScalar(), "The zone of the bounds. Default: the source's.")
                .allow("gap", createDuration(), "The inactivity that ends a session.")
                .allow("last", createDuration(), "The length of a trailing window.")
                .allow("step", createDuration(), "The granularity of a trailing window.")
                .build();
    }

    private static ObjectNode createDurationOrNever() {
        return createUnion(createKeyword(List.of("never")), createDuration());
    }
}
