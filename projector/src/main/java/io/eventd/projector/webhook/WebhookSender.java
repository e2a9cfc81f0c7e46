package io.eventd.projector.webhook;

import io.eventd.core.RetriableException;
import io.eventd.core.Sleeps;
import io.eventd.core.config.Pipeline;
import io.eventd.core.config.TargetConfig;
import io.eventd.core.http.EndpointClient;
import io.eventd.projector.delivery.Delivery;
import io.eventd.projector.delivery.ErrorResponseException;
import io.eventd.projector.delivery.ResultSender;
import io.eventd.projector.delivery.ResultTopicIds;
import io.eventd.projector.delivery.SenderTasks;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;

/** Posts each record in a request of its own. The versions of one result are sent in turn, and different results concurrently. */
public final class WebhookSender implements ResultSender {
    private static final Duration TIMEOUT = Duration.ofSeconds(10);
    private static final int MAX_CONCURRENT_REQUESTS = 8;

    /** After this time a batch starts no more requests, so that the consumer commits and stays in its group. */
    private static final long BATCH_TIME_LIMIT_NANOS = Duration.ofSeconds(3).toNanos();

    /** These blame the body. Any other status may be due to the URL, the credentials or the receiver's state. */
    private static final Set<Integer> REJECTION_STATUSES = Set.of(400, 413, 422);

    private final Pipeline pipeline;
    private final String groupId;
    private final EndpointClient client;
    private final BodyFormatter bodies;
    private final BackfillHistory history;
    private final RepeatedResults repeatedResults;
    private final ExecutorService requests = Executors.newVirtualThreadPerTaskExecutor();

    /** The ids of the trailing results whose retraction has been seen, and whose tombstone has not. */
    private final Set<String> retractedIds = new HashSet<>();

    public WebhookSender(Pipeline pipeline, TargetConfig config, TargetConfig.Webhook destination) {
        this.pipeline = pipeline;
        groupId = pipeline.targetGroup(config);
        client = new EndpointClient(config.http(), TIMEOUT);
        bodies = new BodyFormatter(pipeline, destination);
        history = new BackfillHistory(pipeline);
        repeatedResults = new RepeatedResults(pipeline);
    }

    /** The offsets outlive a change of the URL, so that correcting it delivers what the old one did not accept. */
    @Override
    public String open() {
        String topicIds = ResultTopicIds.fetchTopicIds(pipeline);
        repeatedResults.setTopicIds(topicIds);
        return topicIds;
    }

    @Override
    public Runnable prepareBatch(List<Delivery> deliveries) {
        return () -> {
            if (repeatedResults.scanThrough(deliveries, System.nanoTime() + BATCH_TIME_LIMIT_NANOS)) {
                postResults(groupByResult(deliveries));
            }
        };
    }

    /** Completes the deliveries that need no request. */
    private Queue<List<Delivery>> groupByResult(List<Delivery> deliveries) {
        Map<String, List<Delivery>> versionsById = new LinkedHashMap<>();
        for (Delivery delivery : deliveries) {
            String id = delivery.computeResultId();
            if (history.contains(delivery)
                    || isRedundantTombstone(id, delivery)
                    || repeatedResults.contains(delivery)) {
                delivery.complete();
            } else {
                versionsById.computeIfAbsent(id, _ -> new ArrayList<>()).add(delivery);
            }
        }
        return new ConcurrentLinkedQueue<>(versionsById.values());
    }

    /** A tombstone is sent only if compaction has removed the retraction before it. */
    private boolean isRedundantTombstone(String id, Delivery delivery) {
        boolean followsRetraction = retractedIds.remove(id);
        if (delivery.getSource().value() == null) {
            return followsRetraction;
        }
        if (delivery.getResult().isTrailing() && delivery.getResult().payload() == null) {
            retractedIds.add(id);
        }
        return false;
    }

    /** Each task ends at its first failure. All are awaited, because a retry must not overtake a request in flight. */
    private void postResults(Queue<List<Delivery>> results) {
        long deadlineNanos = System.nanoTime() + BATCH_TIME_LIMIT_NANOS;
        Callable<Object> task = Executors.callable(() -> postUntilDeadline(results, deadlineNanos));
        try {
            requests.invokeAll(Collections.nCopies(Math.min(results.size(), MAX_CONCURRENT_REQUESTS), task))
                    .forEach(SenderTasks::await);
        } catch (InterruptedException interrupt) {
            throw Sleeps.createCancellation(interrupt);
        }
    }

    private void postUntilDeadline(Queue<List<Delivery>> results, long deadlineNanos) {
        for (List<Delivery> versions = results.poll(); versions != null; versions = results.poll()) {
            for (Delivery version : versions) {
                try {
                    postResult(version);
                } catch (RetriableException failure) {
                    // A request that a shutdown has interrupted is no failure of its result.
                    if (!Thread.currentThread().isInterrupted()) {
                        version.defer(failure);
                    }
                    throw failure;
                }
                if (System.nanoTime() - deadlineNanos > 0) {
                    return;
                }
            }
        }
    }

    private void postResult(Delivery delivery) {
        Map<String, String> headers =
                Map.of("Content-Type", "application/json", "Idempotency-Key", delivery.computeVersionId());
        EndpointClient.Response response = client.send("POST", "", headers, bodies.formatBody(delivery));
        if (response.isSuccessful()) {
            delivery.complete();
        } else if (REJECTION_STATUSES.contains(response.status())) {
            delivery.reject("HTTP " + response.status());
        } else {
            throw new ErrorResponseException(response, "");
        }
    }

    @Override
    public String describeResetRemedy() {
        return "Delete the consumer group " + groupId + ".";
    }

    @Override
    public void close() {
        requests.shutdownNow();
        client.close();
    }
}
