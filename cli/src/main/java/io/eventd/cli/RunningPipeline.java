package io.eventd.cli;

import io.eventd.aggregator.restore.StateDirectory;
import io.eventd.cli.service.DataDirectory;
import io.eventd.cli.service.EmbeddedServices;
import io.eventd.cli.service.ResourceScope;
import io.eventd.core.FatalException;
import io.eventd.core.config.Pipeline;
import io.eventd.embedded.KafkaBroker;
import io.eventd.embedded.RedisServer;
import io.eventd.embedded.ServiceProfile;
import io.eventd.kafka.KafkaClientFactory;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/**
 * The arguments of a command that connects to a pipeline's services. Where the file has no address, the command uses
 * the embedded service that {@code up} runs for it.
 */
final class RunningPipeline {
    @Mixin
    private PipelineArgument argument;

    @Option(
            names = "--data",
            paramLabel = "DIR",
            description =
                    "The pipeline's data directory. Default: that of the `up` that was started with the same file, or ./eventd-data/<name>.")
    private @Nullable Path data;

    Path file() {
        return argument.file();
    }

    /** Returns the pipeline with only the addresses in its file. */
    Pipeline read() {
        return argument.read();
    }

    /** Returns the pipeline with its broker's address, after checking that the broker is reachable. */
    Pipeline connectKafka() {
        Pipeline pipeline = argument.read();
        if (pipeline.kafka().bootstrap().isEmpty()) {
            String bootstrap = KafkaBroker.findRunningAddress(
                            resolveDataDirectory(pipeline).kafka())
                    .orElseThrow(() -> createNotRunningError("kafka.bootstrap"));
            pipeline = EmbeddedServices.withEmbeddedBroker(pipeline, bootstrap);
        }
        KafkaClientFactory.of(pipeline).requireBroker();
        return pipeline;
    }

    /** Returns the pipeline with the address of Redis. */
    Pipeline resolveRedis() {
        return addRedisAddress(argument.read());
    }

    Pipeline resolveKafkaAndRedis() {
        return addRedisAddress(connectKafka());
    }

    private Pipeline addRedisAddress(Pipeline pipeline) {
        if (!pipeline.redis().uri().isEmpty()) {
            return pipeline;
        }
        String uri = RedisServer.findRunningUri(resolveDataDirectory(pipeline).redis())
                .orElseThrow(() -> createNotRunningError("redis.uri"));
        return EmbeddedServices.withRedisUri(pipeline, uri);
    }

    @Nullable
    Path getDataOption() {
        return data;
    }

    /** Starts the embedded services of a stopped {@code up}, which run until the scope closes. */
    Pipeline startEmbeddedServices(ResourceScope scope) {
        Pipeline configured = argument.read();
        Pipeline pipeline =
                scope.await(new EmbeddedServices(scope, resolveDataDirectory(configured), ServiceProfile.PERSISTENT)
                        .startMissing(configured));
        KafkaClientFactory.of(pipeline).requireBroker();
        return pipeline;
    }

    /** Returns the pipeline with the addresses of those embedded services that are running. */
    Pipeline resolveRunningServices() {
        Pipeline pipeline = argument.read();
        if (pipeline.kafka().bootstrap().isEmpty()
                && KafkaBroker.findRunningAddress(resolveDataDirectory(pipeline).kafka())
                        .isPresent()) {
            pipeline = connectKafka();
        }
        return RedisServer.findRunningUri(resolveDataDirectory(pipeline).redis())
                        .isPresent()
                ? addRedisAddress(pipeline)
                : pipeline;
    }

    StateDirectory openStateDirectory() {
        Pipeline pipeline = argument.read();
        return StateDirectory.open(
                pipeline.name(),
                pipeline.flink(),
                resolveDataDirectory(pipeline).aggregator());
    }

    DataDirectory resolveDataDirectory(Pipeline pipeline) {
        return data == null ? DataDirectory.find(argument.file(), pipeline) : new DataDirectory(data);
    }

    private FatalException createNotRunningError(String setting) {
        Path file = argument.file();
        return new FatalException(file + " does not set " + setting + ", and no `eventd up` is running "
                + (data == null ? "for it" : "in " + data) + ".\nStart `eventd up " + file + "` first, or set "
                + setting + ".");
    }
}
