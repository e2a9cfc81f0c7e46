package io.eventd.bench.endtoend;

import io.eventd.bench.environment.BenchmarkEnvironment;
import io.eventd.bench.environment.BenchmarkTarget;
import io.eventd.bench.environment.Measurements;
import io.eventd.bench.environment.TemporaryPipeline;
import io.eventd.embedded.ChildProcess;
import io.eventd.embedded.RedisServer;
import io.eventd.embedded.ServiceProfile;
import io.eventd.redis.client.ResultReader;
import io.lettuce.core.RedisClient;
import io.lettuce.core.api.sync.RedisCommands;

/** A Redis server for the benchmark environment. */
final class RedisFixture implements AutoCloseable {
    private final BenchmarkEnvironment environment;
    private final RedisServer server;
    private final RedisClient client;
    private final RedisCommands<String, String> commands;

    RedisFixture(BenchmarkEnvironment environment) {
        this.environment = environment;
        server = RedisServer.start(environment.target().directory().resolve("redis"), ServiceProfile.TEMPORARY);
        client = RedisClient.create(server.getUri());
        commands = client.connect().sync();
    }

    BenchmarkTarget target() {
        return environment.target().withSetting("redis", "uri: " + server.getUri());
    }

    RedisClient client() {
        return client;
    }

    RedisCommands<String, String> commands() {
        return commands;
    }

    /** Starts the aggregator and the projector, as one command. */
    ChildProcess startEventdUp(TemporaryPipeline temporaryPipeline) {
        return environment
                .launcher()
                .startEventd(
                        "up",
                        temporaryPipeline.directory(),
                        "up",
                        temporaryPipeline.file(),
                        "--data",
                        temporaryPipeline.dataDirectory());
    }

    /** Waits until Redis holds every window that ends by this time. */
    static void waitForWatermark(ChildProcess eventd, TemporaryPipeline temporaryPipeline, long timeMillis) {
        try (ResultReader reader = ResultReader.open(temporaryPipeline.pipeline())) {
            Measurements.waitUntil(eventd, () -> reader.readWatermark().orElse(Long.MIN_VALUE) >= timeMillis);
        }
    }

    @Override
    public void close() {
        client.close();
        server.close();
    }
}
