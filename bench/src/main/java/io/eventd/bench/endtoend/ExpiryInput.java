package io.eventd.bench.endtoend;

import static java.nio.charset.StandardCharsets.US_ASCII;

import io.eventd.bench.environment.TemporaryPipeline;
import io.eventd.bench.workload.InputDataset;
import io.eventd.cli.load.TopicWriter;
import io.eventd.core.Limits;
import io.eventd.kafka.TopicAdmin;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Properties;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerConfig;
import org.apache.kafka.clients.producer.ProducerRecord;

/**
 * Writes the input of the {@link ExpiryBenchmark}, and controls the metric's as-of time. A partition with an open
 * transaction has a backlog, so that time stays at the last committed event and does not follow the wall clock.
 */
final class ExpiryInput implements AutoCloseable {
    /** A card's id is this prefix and its index. */
    static final String CARD_PREFIX = "card-";

    /** The greatest that a broker accepts by default. */
    private static final Duration TRANSACTION_TIMEOUT = Duration.ofMinutes(15);

    /** The payments are spread over this period, which is shorter than every horizon. */
    private static final Duration PAYMENT_PERIOD = Duration.ofMinutes(5);

    private final TemporaryPipeline temporaryPipeline;
    private final Deque<KafkaProducer<byte[], byte[]>> openTransactions = new ArrayDeque<>();

    ExpiryInput(TemporaryPipeline temporaryPipeline) {
        this.temporaryPipeline = temporaryPipeline;
        TopicAdmin.createInputTopics(temporaryPipeline.pipeline(), InputDataset.PARTITIONS);
    }

    /** Gives each card two adjacent payments before {@code endMillis}, so one checkpoint can change a card twice. */
    void writePayments(int cardCount, long endMillis) {
        try (TopicWriter writer = new TopicWriter(temporaryPipeline.pipeline())) {
            for (int cardIndex = 0; cardIndex < cardCount; cardIndex++) {
                long time = endMillis - PAYMENT_PERIOD.toMillis() * (cardCount - cardIndex) / cardCount;
                for (int amount = 1; amount <= 2; amount++) {
                    String json = "{\"type\":\"ORDER\",\"eventTime\":" + time + ",\"userId\":\"" + CARD_PREFIX
                            + cardIndex + "\",\"amount\":" + amount + ",\"symbol\":\"S" + amount + "\"}";
                    writer.writeGeneratedEvent(temporaryPipeline.inputTopic(), time, json.getBytes(US_ASCII));
                }
            }
            writer.flush();
        }
    }

    /** Opens a transaction whose events the metric filters out, and which advance each partition to {@code time}. */
    void beginTransaction(long time) {
        Properties properties = temporaryPipeline.clients().createProducerProperties();
        properties.put(ProducerConfig.TRANSACTIONAL_ID_CONFIG, "expiry-" + time);
        properties.put(ProducerConfig.TRANSACTION_TIMEOUT_CONFIG, Long.toString(TRANSACTION_TIMEOUT.toMillis()));
        KafkaProducer<byte[], byte[]> producer = temporaryPipeline.clients().createProducer(properties);
        openTransactions.add(producer);
        producer.initTransactions();
        producer.beginTransaction();
        byte[] event = ("{\"type\":\"REFUND\",\"eventTime\":" + time + "}").getBytes(US_ASCII);
        for (int partition = 0; partition < InputDataset.PARTITIONS; partition++) {
            for (int count = 0; count <= Limits.MAX_OUTLIER_RUN_LENGTH; count++) {
                // The commit reports a failed send.
                var _ = producer.send(
                        new ProducerRecord<>(temporaryPipeline.inputTopic(), partition, time, null, event));
            }
        }
        producer.flush();
    }

    void commitOldestTransaction() {
        try (KafkaProducer<byte[], byte[]> producer = openTransactions.remove()) {
            producer.commitTransaction();
        }
    }

    @Override
    public void close() {
        openTransactions.forEach(producer -> producer.close(Duration.ZERO));
    }
}
