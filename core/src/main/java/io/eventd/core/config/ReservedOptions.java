package io.eventd.core.config;

import java.util.List;
import java.util.regex.Pattern;

/** The Flink options and Kafka properties that the guarantees depend on, including their deprecated names. */
public final class ReservedOptions {
    private static final String NO_VALUE_ALLOWED = "(?!)";
    private static final String CHECKPOINTING = "execution\\.checkpointing\\.";

    /** An option whose name matches {@code namePattern} must have a value that matches {@code allowedValuePattern}. */
    private record Rule(String namePattern, String allowedValuePattern, String reason) {}

    private static final List<Rule> FLINK_RULES = List.of(
            new Rule(CHECKPOINTING + "mode", "exactly_once", "checkpoints must be EXACTLY_ONCE"),
            new Rule(CHECKPOINTING + "unaligned(\\.enabled|\\.forced)?", "false", "checkpoints must be aligned"),
            new Rule(
                    CHECKPOINTING + "interval",
                    "(?!-).*[1-9].*",
                    "results are committed at checkpoints, so it must be above 0"),
            new Rule(
                    CHECKPOINTING + "interval-during-backlog",
                    NO_VALUE_ALLOWED,
                    "results are committed at checkpoints"),
            new Rule(CHECKPOINTING + "max-concurrent-checkpoints", "1", "checkpoints must be taken one at a time"),
            new Rule(
                    CHECKPOINTING + "externalized-checkpoint-retention",
                    "retain_on_cancellation",
                    "a restart needs the last checkpoint"),
            new Rule(
                    CHECKPOINTING + "checkpoints-after-tasks-finish(\\.enabled)?",
                    "true",
                    "the last results need a checkpoint"),
            new Rule(
                    CHECKPOINTING + "storage|state\\.checkpoint-storage",
                    "filesystem",
                    "checkpoints must outlive the process"),
            new Rule(
                    CHECKPOINTING + "dir",
                    "(?-i)s3://[a-z0-9.-]+(/.*)?",
                    "it must be s3://BUCKET/PREFIX; choose a local directory with --data"),
            new Rule(
                    "(execution\\.checkpointing|state\\.checkpoints)\\.create-subdir|state\\.checkpoints\\.dir|state\\.backend\\.fs\\.checkpointdir",
                    NO_VALUE_ALLOWED,
                    "a restart looks for checkpoints in the data directory; choose that with --data"),
            new Rule("state\\.backend(\\.type)?", "rocksdb", "state must be in RocksDB"),
            new Rule("state(\\.backend)?\\.changelog\\.enabled", "false", "state must be in RocksDB alone"),
            new Rule(
                    "execution\\.(state-recovery\\.(?!from-local).*|savepoint[.-].*)|" + CHECKPOINTING
                            + "(approximate-local-recovery|recover-without-channel-state.*)",
                    NO_VALUE_ALLOWED,
                    "eventd must restore the newest checkpoint, and all of it"),
            new Rule("parallelism\\.default", "[1-9]\\d?|1[01]\\d|120", "parallelism is from 1 to 120"),
            new Rule("pipeline\\.max-parallelism", NO_VALUE_ALLOWED, "it is fixed at 120 key groups"),
            new Rule(
                    "pipeline\\.jobvertex-parallelism-overrides|scheduler-mode",
                    NO_VALUE_ALLOWED,
                    "all operators must have the same parallelism; set parallelism.default"),
            new Rule(
                    "pipeline\\.operator-chaining(\\.enabled|\\.chain-.*)?",
                    "true",
                    "operators must be chained to share a transaction"),
            new Rule("pipeline\\.object-reuse", "true", "chained operators pass reused buffers"),
            new Rule(
                    "pipeline\\.(generic-types|force-kryo|force-avro)",
                    "false",
                    "state must keep its versioned formats"),
            new Rule("execution\\.runtime-mode", "streaming", "batch mode takes no checkpoints"));

    private static final List<Rule> KAFKA_RULES = List.of(
            new Rule("bootstrap\\.servers", NO_VALUE_ALLOWED, "set the brokers in kafka.bootstrap"),
            new Rule("isolation\\.level", "read_committed", "aborted records must not be aggregated"),
            new Rule("acks", "all|-1", "a result must reach every in-sync replica"),
            new Rule("enable\\.idempotence", "true", "a retry must not write a result twice"),
            new Rule(
                    "auto\\.offset\\.reset",
                    "none",
                    "lost input must not be skipped; to choose where to begin, set source.start"),
            new Rule("enable\\.auto\\.commit", "false", "offsets are stored with the results"),
            new Rule("allow\\.auto\\.create\\.topics", "false", "a deleted topic must be noticed"),
            new Rule(
                    "transactional\\.id|group\\.id|group\\.instance\\.id",
                    NO_VALUE_ALLOWED,
                    "it is derived from the pipeline's name"),
            new Rule("transaction\\.two\\.phase\\.commit\\.enable", "false", "eventd completes its own transactions"),
            new Rule(
                    "(key|value)\\.(de)?serializer",
                    NO_VALUE_ALLOWED,
                    "eventd reads and writes the bytes itself; see source.format"),
            new Rule(
                    "partitioner\\.(class|ignore\\.keys)",
                    NO_VALUE_ALLOWED,
                    "all versions of a result must go to one partition"),
            new Rule("max\\.request\\.size", NO_VALUE_ALLOWED, "it is set to fit the pipeline's largest result"));

    private ReservedOptions() {}

    /** Throws an IllegalArgumentException with the reason if the option would break a guarantee. */
    public static void checkFlinkOption(String name, String value) {
        checkRules(FLINK_RULES, name, value);
    }

    public static void checkKafkaProperty(String name, String value) {
        checkRules(KAFKA_RULES, name, value);
    }

    private static void checkRules(List<Rule> rules, String name, String value) {
        for (Rule rule : rules) {
            if (name.matches(rule.namePattern())
                    && !Pattern.compile(rule.allowedValuePattern(), Pattern.CASE_INSENSITIVE)
                            .matcher(value)
                            .matches()) {
                throw new IllegalArgumentException("is not allowed: " + rule.reason());
            }
        }
    }
}
