package io.eventd.chaos.upgrade;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.eventd.core.config.Pipeline;
import io.eventd.core.plan.PipelinePlan;
import io.eventd.kafka.KafkaClientFactory;
import java.util.Random;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;

/** Seeded orders, two seconds of event time apart and slightly out of order. Some are malformed or duplicates. */
final class EventProducer implements AutoCloseable {
    static final int PARTITION_COUNT = 2;
    private static final long START_MILLIS = 1_700_004_600_000L;

    private final KafkaProducer<byte[], byte[]> producer;
    private final String topic;
    private final ScheduledExecutorService executor = Executors.newSingleThreadScheduledExecutor();
    private int sentCount;

    /** @param sentCount the number of events that the topic already has */
    EventProducer(Pipeline pipeline, int sentCount) {
        producer = KafkaClientFactory.of(pipeline).createProducer();
        topic = PipelinePlan.of(pipeline).inputTopics().getFirst();
        this.sentCount = sentCount;
    }

    @SuppressWarnings("FutureReturnValueIgnored") // The task runs until close().
    EventProducer startSending() {
        executor.scheduleAtFixedRate(() -> send(2), 0, 40, TimeUnit.MILLISECONDS);
        return this;
    }

    @SuppressWarnings("FutureReturnValueIgnored") // A lost record makes the test time out.
    synchronized void send(int eventCount) {
        for (int end = sentCount + eventCount; sentCount < end; sentCount++) {
            producer.send(new ProducerRecord<>(
                    topic,
                    sentCount % PARTITION_COUNT,
                    null,
                    createEvent(sentCount).getBytes(UTF_8)));
        }
        producer.flush();
    }

    synchronized int getSentCount() {
        return sentCount;
    }

    private static String createEvent(int index) {
        if (index % 41 == 40) {
            return "17";
        }
        int id = index % 10 == 0 && index > 0 ? index - 2 : index;
        Random random = new Random(id * 0x9E3779B97F4A7C15L);
        return "{\"id\":%d,\"t\":%d,\"type\":\"%s\",\"user\":\"u%d\",\"amount\":%d.5}"
                .formatted(
                        id,
                        START_MILLIS + id * 2000L + random.nextInt(5000),
                        random.nextInt(3) == 0 ? "VIEW" : "ORDER",
                        random.nextInt(6),
                        random.nextInt(100));
    }

    @Override
    public synchronized void close() {
        executor.shutdownNow();
        producer.close();
    }
}
