package io.eventd.bench.endtoend;

import static java.nio.charset.StandardCharsets.US_ASCII;

import io.eventd.bench.environment.Measurements;
import io.eventd.bench.environment.TemporaryPipeline;
import io.eventd.bench.workload.EventGenerator;
import io.eventd.bench.workload.Workload;
import io.eventd.cli.generate.EventRateScheduler;
import io.eventd.cli.generate.OrderGenerator;
import io.eventd.cli.load.TopicWriter;
import io.eventd.core.result.MetricRecord;
import io.eventd.redis.store.RedisChannels;
import io.lettuce.core.codec.ByteArrayCodec;
import io.lettuce.core.pubsub.RedisPubSubAdapter;
import io.lettuce.core.pubsub.StatefulRedisPubSubConnection;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;

/**
 * Sends orders and probes whose event time is their send time, and records when each result is published on the Redis
 * channel.
 */
final class LiveLoad implements AutoCloseable {
    static final String PROBE_METRIC_NAME = "live";

    /** Each probe has its own result, whose group is its send time. */
    static final String PROBE_METRIC =
            PROBE_METRIC_NAME + ": {where: type = 'PROBE', by: _time, window: 1h, emit: live, values: {n: count(*)}}\n";

    private static final int PROBE_INTERVAL_MILLIS = 10;

    private final TemporaryPipeline temporaryPipeline;
    private final FreshnessCase freshnessCase;
    private final TopicWriter writer;
    private final StatefulRedisPubSubConnection<byte[], byte[]> channel;
    private final OrderGenerator orders = new OrderGenerator(1, Workload.USERS, EventGenerator.SYMBOLS, 0);
    private final Queue<Arrival> arrivals = new ConcurrentLinkedQueue<>();
    private long lastProbeMillis;

    @SuppressWarnings("ArrayRecordComponent") // It is never compared.
    private record Arrival(long atMillis, byte[] json) {}

    /** @param fromMillis when the event that caused the result was sent */
    record Latency(String metric, long fromMillis, long millis) {}

    LiveLoad(RedisFixture redis, TemporaryPipeline temporaryPipeline, FreshnessCase freshnessCase) {
        this.freshnessCase = freshnessCase;
        this.temporaryPipeline = temporaryPipeline;
        writer = new TopicWriter(temporaryPipeline.pipeline());
        channel = redis.client().connectPubSub(ByteArrayCodec.INSTANCE);
        channel.addListener(new RedisPubSubAdapter<>() {
            @Override
            public void message(byte[] name, byte[] json) {
                if (freshnessCase.isMeasured(json)) {
                    arrivals.add(new Arrival(System.currentTimeMillis(), json));
                }
            }
        });
        channel.sync()
                .subscribe(RedisChannels.of(temporaryPipeline.pipeline())
                        .resultsChannel()
                        .getBytes(US_ASCII));
    }

    /** Returns the rate that it achieved. */
    double sendEvents(int rate, int seconds) {
        String topic = temporaryPipeline.inputTopic();
        long events = (long) rate * seconds;
        long startNanos = System.nanoTime();
        EventRateScheduler.forWallClock(events, rate)
                .emitEvents(
                        now -> {
                            writer.writeGeneratedEvent(topic, null, orders.generateEvent(now));
                            if (now >= lastProbeMillis + PROBE_INTERVAL_MILLIS) {
                                lastProbeMillis = now;
                                writer.writeGeneratedEvent(
                                        topic,
                                        null,
                                        freshnessCase.formatProbe(now).getBytes(US_ASCII));
                            }
                        },
                        () -> {});
        writer.flush();
        return events / Measurements.secondsSince(startNanos);
    }

    /** Returns the latencies of the results that have arrived, for the events sent from {@code fromMillis} to {@code toMillis}. */
    List<Latency> listLatencies(long fromMillis, long toMillis) {
        channel.sync().ping();
        long outOfOrderMillis = temporaryPipeline.plan().maxOutOfOrderMillis();
        return arrivals.stream()
                .map(arrival -> computeLatency(arrival, outOfOrderMillis))
                .filter(latency -> latency.fromMillis >= fromMillis && latency.fromMillis <= toMillis)
                .toList();
    }

    private Latency computeLatency(Arrival arrival, long outOfOrderMillis) {
        MetricRecord result = MetricRecord.parse(arrival.json);
        long from = freshnessCase.computeSendTime(result, outOfOrderMillis);
        return new Latency(result.metric(), from, arrival.atMillis - from);
    }

    @Override
    public void close() {
        try (channel) {
            writer.close();
        }
    }
}
