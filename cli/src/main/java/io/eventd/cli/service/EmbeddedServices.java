package io.eventd.cli.service;

import static java.util.concurrent.CompletableFuture.completedFuture;

import io.eventd.core.FatalException;
import io.eventd.core.config.KafkaSettings;
import io.eventd.core.config.Pipeline;
import io.eventd.core.config.RedisSettings;
import io.eventd.embedded.KafkaBroker;
import io.eventd.embedded.LocalService;
import io.eventd.embedded.RedisServer;
import io.eventd.embedded.ServiceProfile;
import java.util.Map;
import java.util.concurrent.CompletableFuture;

/** Starts the embedded broker and Redis server, concurrently and in the background. */
public final class EmbeddedServices {
    private final ResourceScope scope;
    private final DataDirectory data;
    private final ServiceProfile profile;

    public EmbeddedServices(ResourceScope scope, DataDirectory data, ServiceProfile profile) {
        this.scope = scope;
        this.data = data;
        this.profile = profile;
    }

    /** Starts each service for which the pipeline has no address, and returns the pipeline with their addresses. */
    public CompletableFuture<Pipeline> startMissing(Pipeline pipeline) {
        CompletableFuture<Pipeline> withKafka = pipeline.kafka().bootstrap().isEmpty()
                ? startKafka().thenApply(bootstrap -> withEmbeddedBroker(pipeline, bootstrap))
                : completedFuture(pipeline);
        return pipeline.redis().uri().isEmpty()
                ? withKafka.thenCombine(startRedis(), EmbeddedServices::withRedisUri)
                : withKafka;
    }

    public CompletableFuture<String> startKafka() {
        return scope.startAsync(() -> failScopeOnExit(KafkaBroker.start(data.kafka(), profile), "Kafka broker"))
                .thenApply(KafkaBroker::getBootstrapServers);
    }

    public CompletableFuture<String> startRedis() {
        return scope.startAsync(() -> failScopeOnExit(RedisServer.start(data.redis(), profile), "Redis"))
                .thenApply(RedisServer::getUri);
    }

    /** Drops the client properties, such as TLS and SASL, because they apply to another broker. */
    public static Pipeline withEmbeddedBroker(Pipeline pipeline, String embeddedBootstrap) {
        return pipeline.withKafka(new KafkaSettings(embeddedBootstrap, Map.of()));
    }

    /** Drops {@code redis.cluster}, because it describes another server. */
    public static Pipeline withRedisUri(Pipeline pipeline, String uri) {
        return pipeline.withRedis(new RedisSettings(uri, false));
    }

    private <T extends LocalService> T failScopeOnExit(T service, String name) {
        scope.propagateFailure(service.getProcess().onExit().thenAccept(exitCode -> {
            throw new FatalException("The embedded " + name + " exited with code " + exitCode
                    + ". Start eventd again. The end of its log:\n"
                    + service.getProcess().readLogTail());
        }));
        return service;
    }
}
