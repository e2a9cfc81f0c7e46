package io.eventd.aggregator.deploy;

import static java.util.Map.entry;

import io.eventd.aggregator.rest.SameOriginHandlerFactory;
import io.eventd.aggregator.storage.S3FileSystemFactory;
import io.eventd.core.journal.CommitMarker;
import java.util.List;
import java.util.Map;
import org.apache.flink.configuration.Configuration;

/**
 * Flink's configuration in three layers, lowest precedence first: eventd's defaults, the user's options, and the
 * options that the guarantees require.
 */
public final class FlinkConfigurations {
    private static final String LOOPBACK = "127.0.0.1";

    /**
     * A large SST file's unpartitioned Bloom filter would not stay in the block cache, so every lookup would read it
     * from disk.
     */
    private static final Map.Entry<String, String> PARTITIONED_FILTERS =
            entry("state.backend.rocksdb.memory.partitioned-index-filters", "true");

    private static final Map<String, String> CLUSTER_DEFAULTS = Map.ofEntries(
            entry("jobmanager.rpc.address", LOOPBACK),
            entry("jobmanager.bind-host", LOOPBACK),
            entry("rest.address", LOOPBACK),
            entry("rest.bind-address", LOOPBACK),
            entry(SameOriginHandlerFactory.ALLOWED_HOSTS_KEY, "localhost"),
            entry("taskmanager.host", LOOPBACK),
            entry("taskmanager.bind-host", LOOPBACK),
            entry("web.submit.enable", "false"),
            entry("taskmanager.memory.managed.size", "256m"),
            PARTITIONED_FILTERS,
            // A killed TaskManager is detected after two failed heartbeat RPCs. The timeout applies to a frozen one.
            entry("heartbeat.interval", "250ms"),
            entry("heartbeat.timeout", "6s"),
            entry("slotmanager.requirement-check.delay", "10ms"),
            entry("taskmanager.slot.timeout", "2s"),
            entry("taskmanager.registration.timeout", "240d"),
            entry("cluster.registration.max-timeout", "1s"),
            entry("cluster.registration.error-delay", "500ms"),
            entry("cluster.registration.refused-registration-delay", "1s"));

    private static final Map<String, String> JOB_DEFAULTS = Map.ofEntries(
            entry("execution.checkpointing.interval", "1s"),
            entry("execution.checkpointing.incremental", "true"),
            entry("restart-strategy.type", "exponential-delay"),
            entry("restart-strategy.exponential-delay.initial-backoff", "100ms"),
            entry("restart-strategy.exponential-delay.max-backoff", "3s"),
            entry("restart-strategy.exponential-delay.reset-backoff-threshold", "5s"),
            entry("state.backend.rocksdb.use-bloom-filter", "true"),
            PARTITIONED_FILTERS,
            // Each checkpoint flushes a small file that spans all key groups, so level compaction would rewrite the
            // whole next level.
            entry("state.backend.rocksdb.compaction.style", "UNIVERSAL"),
            entry("state.backend.rocksdb.options-factory", CompactionOptionsFactory.class.getName()),
            entry("state.backend.rocksdb.compression.per.level", "LZ4_COMPRESSION"),
            entry("state.backend.rocksdb.timer-service.factory", "HEAP"),
            entry("state.backend.rocksdb.log.level", "HEADER_LEVEL"),
            entry("pipeline.auto-watermark-interval", "0ms"));

    private static final Map<String, String> REQUIRED_JOB_OPTIONS = Map.ofEntries(
            entry("execution.runtime-mode", "STREAMING"),
            entry("execution.checkpointing.mode", "EXACTLY_ONCE"),
            entry("execution.checkpointing.unaligned.enabled", "false"),
            entry("execution.checkpointing.max-concurrent-checkpoints", "1"),
            entry("execution.checkpointing.externalized-checkpoint-retention", "RETAIN_ON_CANCELLATION"),
            entry("state.backend.type", "rocksdb"),
            entry("pipeline.max-parallelism", String.valueOf(CommitMarker.KEY_GROUP_COUNT)),
            entry("pipeline.generic-types", "false"),
            entry("pipeline.object-reuse", "true"),
            entry("pipeline.operator-chaining.enabled", "true"));

    private FlinkConfigurations() {}

    public static Configuration forCluster(List<Map<String, String>> overrides) {
        Configuration configuration = Configuration.fromMap(CLUSTER_DEFAULTS);
        overrides.forEach(
                layer -> S3FileSystemFactory.removeClientOptions(layer).forEach(configuration::setString));
        return configuration;
    }

    static Configuration forJob(Configuration cluster) {
        Configuration configuration = Configuration.fromMap(JOB_DEFAULTS);
        S3FileSystemFactory.removeClientOptions(cluster.toMap()).forEach(configuration::setString);
        REQUIRED_JOB_OPTIONS.forEach(configuration::setString);
        return configuration;
    }
}
