package io.eventd.projector;

import io.eventd.core.OutageLogger;
import io.eventd.core.RetriableException;
import io.eventd.core.Throwables;
import io.eventd.core.config.Pipeline;
import io.eventd.kafka.KafkaClientFactory;
import io.eventd.kafka.TargetGroups;
import io.eventd.kafka.TopicAdmin;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Supplier;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The service that delivers a pipeline's committed results to one {@link ProjectionTarget}. Instances share the
 * partitions through a consumer group. A retriable failure is retried without limit; any other stops the projector.
 */
public final class Projector implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(Projector.class);
    private static final Duration RETRY_BACKOFF = Duration.ofMillis(250);

    /** A degraded service may accept some requests and reject others, so one success does not end an outage. */
    private static final Duration RECOVERY_DELAY = Duration.ofSeconds(2);

    private final Pipeline pipeline;
    private final ProjectionTarget target;
    private final KafkaClientFactory clients;
    private final String kafkaDescription;
    private final OutageLogger kafkaOutage;
    private final OutageLogger targetOutage;
    private final List<Thread> threads = new CopyOnWriteArrayList<>();

    /** Completed by {@link #close}, or exceptionally by the first fatal error. */
    private final CompletableFuture<Void> stopSignal = new CompletableFuture<>();

    private final CompletableFuture<Void> interruptsSent = new CompletableFuture<>();
    private final CompletableFuture<Void> termination = new CompletableFuture<>();

    private interface Task {
        void run() throws InterruptedException;
    }

    private Projector(Pipeline pipeline, ProjectionTarget target) {
        this.pipeline = pipeline;
        this.target = target;
        clients = KafkaClientFactory.of(pipeline);
        kafkaDescription = "Kafka at " + clients.bootstrapServers();
        kafkaOutage = createOutageLogger(kafkaDescription);
        targetOutage = createOutageLogger(target.description());
    }

    private static OutageLogger createOutageLogger(String service) {
        return new OutageLogger(LOG::warn, "The projector can use " + service + " again.", RECOVERY_DELAY);
    }

    /**
     * Starts a projector on background threads and returns immediately. The projector creates the pipeline's topics if
     * they are missing, and closes {@code target} when it terminates.
     */
    public static Projector start(Pipeline pipeline, ProjectionTarget target) {
        Projector projector = new Projector(pipeline, target);
        new Thread(projector::superviseThreads, "projector").start();
        return projector;
    }

    /** Completes when all threads have ended: normally after {@link #close}, or exceptionally with the fatal error. */
    public CompletableFuture<Void> termination() {
        return termination;
    }

    @Override
    public void close() {
        stopSignal.complete(null);
        awaitCompletion(termination);
    }

    private void superviseThreads() {
        try (target) {
            awaitKafkaAndTarget();
            if (!stopSignal.isDone()) {
                Set<TopicPartition> assignedPartitions = ConcurrentHashMap.newKeySet();
                target.createWorkers(Collections.unmodifiableSet(assignedPartitions))
                        .forEach(this::startWorker);
                startWorker("consumer", () -> new ResultConsumer(pipeline, target, assignedPartitions));
            }
            awaitCompletion(stopSignal);
            stopThreads();
        } catch (InterruptedException | RuntimeException | Error e) {
            stopWithFailure(e);
        }
        stopSignal
                .handle((_, failure) ->
                        failure == null ? termination.complete(null) : termination.completeExceptionally(failure))
                .join();
    }

    /** Also returns when the projector is stopped. */
    private void awaitKafkaAndTarget() {
        CompletableFuture<Void> kafkaReady = new CompletableFuture<>();
        CompletableFuture<Void> targetReady = new CompletableFuture<>();
        startThread("connect-kafka", () -> {
            clients.awaitBroker();
            runWithRetry(this::prepareKafka);
            kafkaReady.complete(null);
        });
        startThread("connect-target", () -> {
            runWithRetry(target::checkConnection);
            targetReady.complete(null);
        });
        awaitCompletion(CompletableFuture.anyOf(CompletableFuture.allOf(kafkaReady, targetReady), stopSignal));
    }

    private void prepareKafka() {
        TopicAdmin.createOrUpdateTopics(pipeline);
        try (TargetGroups groups = new TargetGroups(pipeline)) {
            groups.initializeWebhookOffsets();
        }
    }

    private void stopThreads() throws InterruptedException {
        threads.forEach(Thread::interrupt);
        interruptsSent.complete(null);
        for (Thread thread : threads) {
            thread.join();
        }
    }

    /** Has no effect once the projector is stopping, so failures that the interrupts cause are not reported. */
    private void stopWithFailure(Throwable failure) {
        stopSignal.completeExceptionally(
                failure instanceof KafkaException kafkaFailure
                        ? clients.translateException("read results", kafkaFailure)
                        : failure);
    }

    private void startThread(String name, Task task) {
        Thread thread = new Thread(
                () -> {
                    try {
                        task.run();
                    } catch (InterruptedException | RuntimeException | Error e) {
                        stopWithFailure(e);
                    }
                },
                "projector-" + name);
        threads.add(thread);
        thread.start();
    }

    private void startWorker(String name, Supplier<Worker> factory) {
        // Creating a worker is retried too: a Kafka client cannot be created while its host name does not resolve.
        startThread(
                name,
                () -> runWithRetry(() -> {
                    try (Worker worker = factory.get()) {
                        runUntilStopped(worker);
                    }
                }));
    }

    private void runUntilStopped(Worker worker) throws InterruptedException {
        try {
            while (!stopSignal.isDone()) {
                runWithRetry(() -> {
                    Duration delay = worker.runOnce();
                    if (delay.isPositive()) {
                        Thread.sleep(delay);
                    }
                });
            }
        } finally {
            // The worker is closed with the interrupt flag cleared. An interrupted consumer cannot leave its group,
            // and the other members would wait for its session timeout.
            if (stopSignal.isDone()) {
                interruptsSent.join();
            }
            Thread.interrupted();
        }
    }

    private void runWithRetry(Task task) throws InterruptedException {
        while (!stopSignal.isDone()) {
            try {
                task.run();
                kafkaOutage.recordSuccess();
                targetOutage.recordSuccess();
                return;
            } catch (TargetUnavailableException e) {
                recordFailure(targetOutage, target.description(), String.valueOf(e.getMessage()));
            } catch (RetriableException | org.apache.kafka.common.errors.RetriableException e) {
                recordFailure(kafkaOutage, kafkaDescription, Throwables.getRootCauseMessage(e));
            }
            Thread.sleep(RETRY_BACKOFF);
        }
    }

    private void recordFailure(OutageLogger outage, String service, String reason) {
        if (!stopSignal.isDone()) {
            outage.recordFailure("The projector cannot use " + service + ": " + reason
                    + ". It keeps trying, and no result is lost.");
        }
    }

    /** Ignores a failure, which {@link #termination} reports. */
    private static void awaitCompletion(CompletableFuture<?> future) {
        future.exceptionally(_ -> null).join();
    }
}
