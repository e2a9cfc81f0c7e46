package io.eventd.chaos.cluster;

import java.nio.ByteBuffer;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Function;
import java.util.function.Predicate;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.message.EndTxnRequestData;
import org.apache.kafka.common.message.FetchRequestData;
import org.apache.kafka.common.protocol.ApiKeys;
import org.apache.kafka.common.protocol.ByteBufferAccessor;
import org.apache.kafka.common.requests.RequestHeader;
import org.jspecify.annotations.Nullable;

/**
 * Blocks selected Kafka traffic in the proxy. This holds the aggregator in a phase that otherwise lasts milliseconds,
 * without a hook in the aggregator.
 */
public final class KafkaRequestInterceptor implements AutoCloseable {
    private final boolean blocksResponses;
    private final Function<ByteBuffer, @Nullable String> requestMatcher;
    private final List<String> interceptedIds = new CopyOnWriteArrayList<>();
    private final CompletableFuture<Boolean> shouldDeliver = new CompletableFuture<>();
    private volatile boolean intercepting = true;

    /** @param requestMatcher returns an id for a request to intercept, and null for any other */
    private KafkaRequestInterceptor(boolean blocksResponses, Function<ByteBuffer, @Nullable String> requestMatcher) {
        this.blocksResponses = blocksResponses;
        this.requestMatcher = requestMatcher;
    }

    /** Blocks the commit requests that match {@code filter}, and records their transactional ids. */
    public static KafkaRequestInterceptor ofCommits(Predicate<EndTxnRequestData> filter) {
        return new KafkaRequestInterceptor(false, request -> {
            RequestHeader header = RequestHeader.parse(request);
            if (header.apiKey() != ApiKeys.END_TXN) {
                return null;
            }
            var endTransaction = new EndTxnRequestData(new ByteBufferAccessor(request), header.apiVersion());
            return endTransaction.committed() && filter.test(endTransaction) ? endTransaction.transactionalId() : null;
        });
    }

    /** Forwards produce requests but blocks their responses, so that the sink cannot complete a checkpoint. */
    public static KafkaRequestInterceptor ofWrites() {
        return new KafkaRequestInterceptor(true, request -> {
            RequestHeader header = RequestHeader.parse(request);
            return header.apiKey() == ApiKeys.PRODUCE ? header.clientId() : null;
        });
    }

    /** Blocks the fetches from offset 0 of a topic, and records their client ids. */
    public static KafkaRequestInterceptor ofFetchesFromStart(Uuid topicId) {
        return new KafkaRequestInterceptor(false, request -> {
            RequestHeader header = RequestHeader.parse(request);
            if (header.apiKey() != ApiKeys.FETCH) {
                return null;
            }
            boolean matches = new FetchRequestData(new ByteBufferAccessor(request), header.apiVersion())
                    .topics().stream()
                            .filter(topic -> topic.topicId().equals(topicId))
                            .flatMap(topic -> topic.partitions().stream())
                            .anyMatch(partition -> partition.fetchOffset() == 0);
            return matches ? header.clientId() : null;
        });
    }

    /** Blocks the fetches of the first backfill consumer that sends one. The consumers of other subtasks continue. */
    public static KafkaRequestInterceptor ofBackfillFetches() {
        AtomicReference<String> blockedClientId = new AtomicReference<>();
        return new KafkaRequestInterceptor(false, request -> {
            RequestHeader header = RequestHeader.parse(request);
            if (header.apiKey() != ApiKeys.FETCH || !header.clientId().contains("backfill")) {
                return null;
            }
            blockedClientId.compareAndSet(null, header.clientId());
            return header.clientId().equals(blockedClientId.get()) ? header.clientId() : null;
        });
    }

    public List<String> getInterceptedIds() {
        return List.copyOf(interceptedIds);
    }

    /** Forwards new traffic. Traffic that is already blocked stays blocked. */
    public void stopIntercepting() {
        intercepting = false;
    }

    /** Discards the blocked traffic and closes its connections. */
    public void dropBlocked() {
        stopIntercepting();
        shouldDeliver.complete(false);
    }

    public void deliverBlocked() {
        stopIntercepting();
        shouldDeliver.complete(true);
    }

    @Override
    public void close() {
        deliverBlocked();
    }

    boolean tryIntercept(ByteBuffer request) {
        String id = intercepting ? requestMatcher.apply(request) : null;
        return id != null && interceptedIds.add(id);
    }

    boolean blocksResponses() {
        return blocksResponses;
    }

    /** Waits for the release, and returns true if the blocked traffic is to be delivered. */
    boolean awaitRelease() {
        return shouldDeliver.join();
    }
}
