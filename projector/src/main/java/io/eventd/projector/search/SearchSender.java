package io.eventd.projector.search;

import io.eventd.core.Digests;
import io.eventd.core.RetriableException;
import io.eventd.core.bytes.ByteWriter;
import io.eventd.core.config.Pipeline;
import io.eventd.core.config.TargetConfig;
import io.eventd.core.http.EndpointClient;
import io.eventd.projector.Worker;
import io.eventd.projector.delivery.Delivery;
import io.eventd.projector.delivery.ResultSender;
import io.eventd.projector.delivery.ResultTopicIds;
import io.eventd.projector.delivery.SenderTasks;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.function.Supplier;
import tools.jackson.databind.JsonNode;

/**
 * Indexes each record with an external version that rises with its Kafka offset. All versions of a result are in one
 * partition, so the newest wins whatever the order of the requests, and batches can be in flight concurrently.
 */
public final class SearchSender implements ResultSender {
    private static final Duration TIMEOUT = Duration.ofSeconds(20);
    private static final long VERIFY_INTERVAL_NANOS = Duration.ofSeconds(1).toNanos();
    private static final Map<String, String> BULK_HEADERS = Map.of("Content-Type", "application/x-ndjson");

    private final Pipeline pipeline;
    private final TargetConfig config;
    private final EndpointClient client;
    private final IndexManager index;
    private final ExecutorService requests = Executors.newVirtualThreadPerTaskExecutor();
    private final DocumentWriter documents = new DocumentWriter();
    private String indexUuid = "";
    private long lastVerifiedNanos = System.nanoTime();

    public SearchSender(Pipeline pipeline, TargetConfig config, TargetConfig.SearchIndex destination) {
        this.pipeline = pipeline;
        this.config = config;
        client = new EndpointClient(config.http(), TIMEOUT);
        index = new IndexManager(client, destination.index());
    }

    /** Another index, or another selection of metrics, needs all the results again. */
    @Override
    public String open() {
        indexUuid = index.prepareIndex(() -> ResultTopicIds.fetchTopicIds(pipeline));
        return indexUuid + ":" + Digests.digestValues(config.metrics().stream());
    }

    @Override
    public Runnable prepareBatch(List<Delivery> deliveries) {
        if (deliveries.isEmpty()) {
            return this::verifyIndexIfDue;
        }
        List<byte[]> actions = deliveries.stream().map(documents::formatAction).toList();
        Future<?> request = requests.submit(() -> sendBulk(deliveries, actions));
        return () -> {
            SenderTasks.await(request);
            verifyIndexIfDue();
        };
    }

    /** Bulk requests do not reveal a deletion if the topics are idle, or if another instance has recreated the index. */
    private void verifyIndexIfDue() {
        if (System.nanoTime() - lastVerifiedNanos > VERIFY_INTERVAL_NANOS) {
            lastVerifiedNanos = System.nanoTime();
            if (!index.fetchUuid().equals(indexUuid)) {
                throw new RetriableException("its index was deleted, and is being rebuilt");
            }
        }
    }

    private void sendBulk(List<Delivery> deliveries, List<byte[]> actions) {
        ByteWriter body = new ByteWriter();
        actions.forEach(body::write);
        EndpointClient.Response response = client.send("POST", index.getBulkPath(), BULK_HEADERS, body.toByteArray());
        int count = deliveries.size();
        if (response.status() == 413 && count == 1) {
            deliveries.getFirst().reject("HTTP 413");
        } else if (response.status() == 413) {
            sendBulk(deliveries.subList(0, count / 2), actions.subList(0, count / 2));
            sendBulk(deliveries.subList(count / 2, count), actions.subList(count / 2, count));
        } else {
            recordItems(deliveries, IndexManager.requireSuccess(response).path("items"));
        }
    }

    private static void recordItems(List<Delivery> deliveries, JsonNode items) {
        if (items.size() != deliveries.size()) {
            throw new RetriableException("its response is not that of a bulk request; check url");
        }
        String retryReason = null;
        for (int itemIndex = 0; itemIndex < items.size(); itemIndex++) {
            JsonNode item = items.path(itemIndex).path("index");
            int status = item.path("status").asInt(0);
            // With status 409, the index has this version or a later one.
            if (status / 100 == 2 || status == 409) {
                deliveries.get(itemIndex).complete();
                continue;
            }
            String errorType = IndexManager.getErrorType(item);
            if (status == 400 && !errorType.equals("index_closed_exception")) {
                deliveries.get(itemIndex).reject(errorType);
            } else {
                retryReason = "it responds to a document with status " + status + " (" + errorType + ")";
            }
        }
        if (retryReason != null) {
            throw new RetriableException(retryReason);
        }
    }

    @Override
    public String describeResetRemedy() {
        return "Delete its index, which the projector then rebuilds.";
    }

    @Override
    public Map<String, Supplier<Worker>> createWorkers() {
        return Map.of("purge", () -> new MarkerPurger(config.name(), index));
    }

    @Override
    public void close() {
        requests.shutdownNow();
        client.close();
    }
}
