package io.eventd.kafka;

import io.eventd.core.config.Pipeline;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;

/** Runs long reads from Kafka on other threads, so that they delay no checkpoint. */
public final class BackgroundReader implements AutoCloseable {
    private final Pipeline pipeline;
    private final ExecutorService executor = Executors.newCachedThreadPool(
            Thread.ofPlatform().daemon().name("eventd-output-reader-", 1).factory());

    public BackgroundReader(Pipeline pipeline) {
        this.pipeline = pipeline;
    }

    /** Starts {@code operation} again after each outage. */
    public CompletableFuture<Void> runWithRetries(Runnable operation) {
        return CompletableFuture.runAsync(
                () -> KafkaClientFactory.of(pipeline).retryDuringOutage(() -> {
                    operation.run();
                    return true;
                }),
                executor);
    }

    /** Interrupts the operations that are running. */
    @Override
    public void close() {
        executor.shutdownNow();
    }
}
