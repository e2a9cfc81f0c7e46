package io.eventd.chaos.workload;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.eventd.core.FatalException;
import io.eventd.core.config.Pipeline;
import io.eventd.core.plan.PipelinePlan;
import io.eventd.kafka.KafkaClientFactory;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.LongAdder;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.jspecify.annotations.Nullable;

/** Sends each event of a workload once, at a steady rate, and retries while the broker is unreachable. */
public final class LoadGenerator implements AutoCloseable {
    private static final long TICK_MILLIS = 10;
    private static final String SEND_TIMEOUT_MILLIS =
            Long.toString(Duration.ofMinutes(10).toMillis());

    private final KafkaProducer<byte[], byte[]> producer;
    private final Map<String, RoundRobin> roundRobins = new ConcurrentHashMap<>();
    private final LongAdder sentCount = new LongAdder();

    /** Held during each send, and while the load is paused. */
    private final Semaphore sendPermit = new Semaphore(1, true);

    private final Thread thread;
    private volatile boolean stopping;
    private volatile @Nullable Exception failure;

    private static final class RoundRobin {
        volatile int partitionCount;
        long sequence;
        int partition;
    }

    public LoadGenerator(Pipeline pipeline, Workload workload, double eventsPerSecond) {
        KafkaClientFactory clients = KafkaClientFactory.of(pipeline);
        Properties properties = clients.createProducerProperties();
        properties.put("delivery.timeout.ms", SEND_TIMEOUT_MILLIS);
        properties.put("max.block.ms", SEND_TIMEOUT_MILLIS);
        // At a low rate, small batches for every partition would occupy much of the broker.
        properties.put("linger.ms", "200");
        producer = clients.createProducer(properties);
        for (String topic : PipelinePlan.of(pipeline).inputTopics()) {
            setPartitionCount(topic, producer.partitionsFor(topic).size());
        }
        thread = new Thread(() -> sendAll(workload, eventsPerSecond), "chaos-load");
        thread.setDaemon(true);
    }

    /** Returns when Kafka has responded to all of {@code messages}. Call it before {@link #start}. */
    public void sendAndFlush(List<Workload.Message> messages) {
        messages.forEach(this::send);
        producer.flush();
    }

    public void start() {
        thread.start();
    }

    /** Distributes subsequent events of {@code topic} round-robin over {@code partitionCount} partitions. */
    public void setPartitionCount(String topic, int partitionCount) {
        getRoundRobin(topic).partitionCount = partitionCount;
    }

    /** Returns the number of records that Kafka has acknowledged. */
    public long getSentCount() {
        return sentCount.sum();
    }

    /** Returns true if the last event was sent and Kafka has responded to all. */
    public boolean isFinished() {
        return !thread.isAlive();
    }

    /** Sends nothing until {@link #resume}, and waits until Kafka has responded to the events already sent. */
    public void pause() {
        sendPermit.acquireUninterruptibly();
        producer.flush();
    }

    /** Sends the events that were due during the pause, and continues at the steady rate. */
    public void resume() {
        sendPermit.release();
    }

    public void stop() {
        stopping = true;
    }

    public void checkHealthy() {
        Exception cause = failure;
        if (cause != null) {
            throw new FatalException("The load generator failed: " + cause.getMessage(), cause);
        }
    }

    @Override
    public void close() {
        stop();
        producer.close(Duration.ZERO);
    }

    private void sendAll(Workload workload, double eventsPerSecond) {
        long startNanos = System.nanoTime();
        try {
            for (long count = 0; !stopping; ) {
                if (count > (System.nanoTime() - startNanos) / 1e9 * eventsPerSecond) {
                    Thread.sleep(TICK_MILLIS);
                    continue;
                }
                Workload.Message message = workload.next();
                if (message == null) {
                    break;
                }
                sendPermit.acquire();
                try {
                    send(message);
                } finally {
                    sendPermit.release();
                }
                count++;
            }
            producer.flush();
        } catch (InterruptedException | RuntimeException e) {
            failure = e;
        }
    }

    @SuppressWarnings("FutureReturnValueIgnored") // The callback has the outcome.
    private void send(Workload.Message message) {
        RoundRobin roundRobin = getRoundRobin(message.topic());
        String key = message.key();
        if (key != null) {
            roundRobin.partition = Math.floorMod(key.hashCode(), roundRobin.partitionCount);
        } else if (!message.samePartition()) {
            roundRobin.partition = (int) (roundRobin.sequence++ % roundRobin.partitionCount);
        }
        var record = new ProducerRecord<byte[], byte[]>(
                message.topic(),
                roundRobin.partition,
                null,
                key == null ? null : key.getBytes(UTF_8),
                message.value(),
                message.headers());
        producer.send(record, (metadata, error) -> {
            if (error == null) {
                sentCount.increment();
            } else {
                failure = error;
            }
        });
    }

    private RoundRobin getRoundRobin(String topic) {
        return roundRobins.computeIfAbsent(topic, _ -> new RoundRobin());
    }
}
