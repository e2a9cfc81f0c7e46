package io.eventd.bench.baseline;

import static java.util.Map.entry;

import io.eventd.embedded.Ports;
import java.nio.file.Path;
import java.util.Map;
import org.apache.flink.configuration.Configuration;

/** The configuration that both Flink baselines share. */
final class FlinkTuning {
    private FlinkTuning() {}

    static Configuration createConfiguration(BaselineJobSpec job, Path directory, String stateBackend) {
        Configuration settings = Configuration.fromMap(Map.ofEntries(
                entry("jobmanager.bind-host", Ports.LOOPBACK),
                entry("taskmanager.bind-host", Ports.LOOPBACK),
                entry("rest.address", Ports.LOOPBACK),
                entry("rest.bind-address", Ports.LOOPBACK),
                entry("io.tmp.dirs", directory.toString()),
                entry("restart-strategy.type", "none"),
                entry("heartbeat.timeout", "1d"),
                entry("pekko.ask.timeout", "10min"),
                entry("execution.checkpointing.interval", "1s"),
                entry("execution.checkpointing.incremental", "true"),
                entry(
                        "execution.checkpointing.dir",
                        directory.resolve("checkpoints").toUri().toString()),
                entry("pipeline.object-reuse", "true"),
                entry("pipeline.generic-types", "false"),
                entry("taskmanager.memory.managed.size", "1g"),
                entry("state.backend.type", stateBackend),
                entry("state.backend.rocksdb.use-bloom-filter", "true"),
                entry("state.backend.rocksdb.timer-service.factory", "HEAP")));
        job.pipeline().flink().forEach(settings::setString);
        return settings;
    }
}
