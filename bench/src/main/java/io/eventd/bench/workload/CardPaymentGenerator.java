package io.eventd.bench.workload;

import static java.nio.charset.StandardCharsets.US_ASCII;

import io.eventd.cli.load.TopicWriter;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;

/**
 * Writes the input of the trailing workload. It ends at midnight, which is a multiple of every horizon's step, with one
 * payment of each card in the millisecond before. Every system therefore emits each card's features for that instant.
 */
final class CardPaymentGenerator {
    /** Twice the longest horizon, so that half of the events expire from it. */
    static final Duration PERIOD = Duration.ofDays(2);

    static final Duration OUT_OF_ORDER =
            Duration.ofMillis(EventGenerator.DISORDER_MILLIS).plusSeconds(1);

    /** It takes Flink's watermark past midnight, and keeps eventd's as-of time within the shortest step after it. */
    private static final Duration FINAL_EVENT_DELAY = OUT_OF_ORDER.plusSeconds(2);

    private CardPaymentGenerator() {}

    static void writeEvents(InputDataset input, TopicWriter writer, int finalEventCount) {
        long midnight = Instant.now()
                .minus(FINAL_EVENT_DELAY)
                .truncatedTo(ChronoUnit.DAYS)
                .toEpochMilli();
        String topic = input.getTopic(DatasetProfile.CARDS);
        EventGenerator generator = new EventGenerator(DatasetProfile.CARDS, input);
        int randomEventCount = input.events() - input.users();
        for (int index = 0; index < randomEventCount; index++) {
            long now = midnight - PERIOD.toMillis() + index * PERIOD.toMillis() / randomEventCount;
            writer.writeGeneratedEvent(topic, now, generator.next(now));
        }
        for (int card = 0; card < input.users(); card++) {
            String json = "{\"type\":\"ORDER\",\"eventTime\":" + (midnight - 1) + ",\"userId\":\"user-" + card
                    + "\",\"amount\":1.00,\"symbol\":\"BTC\"}";
            writer.writeGeneratedEvent(topic, midnight - 1, json.getBytes(US_ASCII));
        }
        long finalTime = midnight + FINAL_EVENT_DELAY.toMillis();
        for (int count = 0; count < finalEventCount; count++) {
            writer.writeGeneratedEvent(
                    topic, finalTime, ("{\"type\":\"REFUND\",\"eventTime\":" + finalTime + "}").getBytes(US_ASCII));
        }
    }
}
