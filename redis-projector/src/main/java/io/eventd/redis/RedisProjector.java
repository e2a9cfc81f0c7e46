package io.eventd.redis;

import io.eventd.core.config.Pipeline;
import io.eventd.projector.Projector;
import java.util.concurrent.CompletableFuture;

/** A {@link Projector} whose target is the pipeline's Redis. */
public final class RedisProjector implements AutoCloseable {
    private final Projector projector;

    private RedisProjector(Projector projector) {
        this.projector = projector;
    }

    /** Starts it on background threads and returns immediately. Throws if {@code redis.uri} is invalid. */
    public static RedisProjector start(Pipeline pipeline) {
        return new RedisProjector(Projector.start(pipeline, new RedisProjectionTarget(pipeline)));
    }

    /** See {@link Projector#termination}. */
    public CompletableFuture<Void> termination() {
        return projector.termination();
    }

    @Override
    public void close() {
        projector.close();
    }
}
