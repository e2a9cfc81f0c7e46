package io.eventd.bench.feature;

import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.kafka.common.metrics.KafkaMetric;
import org.apache.kafka.common.metrics.MetricsReporter;

/**
 * Detects the end of a job's start-up. A Kafka consumer registers a partition's lag metric when it returns the first
 * records, and notifies its reporters. The journal would show this only at the next checkpoint.
 */
public final class FirstFetchListener implements MetricsReporter {
    private static final Map<String, CompletableFuture<TimeSample>> PENDING_BY_TOPIC = new ConcurrentHashMap<>();

    record TimeSample(long nanos, double cpuSeconds) {
        static TimeSample now() {
            return new TimeSample(
                    System.nanoTime(), AggregatorRun.readResourceUsage().cpuSeconds());
        }
    }

    static CompletableFuture<TimeSample> registerTopic(String topic) {
        CompletableFuture<TimeSample> firstFetch = new CompletableFuture<>();
        PENDING_BY_TOPIC.put(topic, firstFetch);
        return firstFetch;
    }

    @Override
    public void metricChange(KafkaMetric metric) {
        if (metric.metricName().name().equals("records-lag")) {
            CompletableFuture<TimeSample> firstFetch =
                    PENDING_BY_TOPIC.remove(metric.metricName().tags().getOrDefault("topic", ""));
            if (firstFetch != null) {
                firstFetch.complete(TimeSample.now());
            }
        }
    }

    @Override
    public void init(List<KafkaMetric> metrics) {}

    @Override
    public void metricRemoval(KafkaMetric metric) {}

    @Override
    public void configure(Map<String, ?> settings) {}

    @Override
    public void close() {}
}
