package io.eventd.bench.workload;

import static io.eventd.bench.workload.InputDataset.PARTITIONS;
import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.util.Objects.requireNonNull;

import io.eventd.bench.workload.NexmarkGenerator.EventType;
import io.eventd.bench.workload.NexmarkGenerator.KeyedEvent;
import io.eventd.cli.load.TopicWriter;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.UUID;
import org.apache.kafka.common.utils.Utils;

/**
 * Writes the topics of a Nexmark dataset. The bids of an auction share a partition, so that every system sees those of
 * one millisecond in the same order.
 */
final class NexmarkTopics {
    static final List<DatasetProfile> PROFILES =
            List.of(DatasetProfile.PERSON, DatasetProfile.AUCTION, DatasetProfile.BID);

    private static final long SEED = 6;
    private static final int FIRST_FINAL_ID = 1_000;
    private static final int EVENTS_PER_DUPLICATE = 50;

    /** The events of a second, which is within the queries' {@code out-of-order}. */
    private static final int MAX_DUPLICATE_DISTANCE = NexmarkGenerator.EVENTS_PER_MINUTE / 60;

    private final InputDataset input;
    private final TopicWriter writer;
    private final long startMillis;
    private final NexmarkGenerator generator = new NexmarkGenerator(SEED);

    NexmarkTopics(InputDataset input, TopicWriter writer, long startMillis) {
        this.input = input;
        this.writer = writer;
        this.startMillis = startMillis;
    }

    /** Returns how many of {@code eventCount} Nexmark events the topic of {@code profile} receives. */
    static int countEvents(DatasetProfile profile, int eventCount) {
        return switch (profile) {
            case PERSON -> EventType.PERSON.countEvents(eventCount);
            case AUCTION -> EventType.AUCTION.countEvents(eventCount);
            case BID, REDELIVERED_BID -> EventType.BID.countEvents(eventCount);
            default -> throw new IllegalArgumentException(profile + " is not a Nexmark profile.");
        };
    }

    /** Ends each topic with {@code finalEventCount} events at {@code endMillis}. */
    void writeEvents(int finalEventCount, long endMillis) {
        if (input.profiles().contains(DatasetProfile.REDELIVERED_BID)) {
            writeRedeliveredBids();
        } else {
            writeAllTypes();
        }
        for (DatasetProfile profile : input.profiles()) {
            for (int count = 0; count < finalEventCount; count++) {
                KeyedEvent event = NexmarkGenerator.createFinalEvent(FIRST_FINAL_ID + count, endMillis);
                writeRecord(input.getTopic(profile), count % PARTITIONS, endMillis, event);
            }
        }
    }

    private void writeAllTypes() {
        Map<EventType, String> topics = Map.of(
                EventType.PERSON, input.getTopic(DatasetProfile.PERSON),
                EventType.AUCTION, input.getTopic(DatasetProfile.AUCTION),
                EventType.BID, input.getTopic(DatasetProfile.BID));
        for (int eventIndex = 0; eventIndex < input.events(); eventIndex++) {
            long time = startMillis + input.computeOffsetMillis(eventIndex);
            String topic = requireNonNull(topics.get(EventType.of(eventIndex)));
            writeEvent(topic, time, generator.generateEvent(eventIndex, time));
        }
    }

    private void writeRedeliveredBids() {
        String topic = input.getTopic(DatasetProfile.REDELIVERED_BID);
        SplittableRandom random = new SplittableRandom(SEED + 1);
        KeyedEvent[] recentBids = new KeyedEvent[MAX_DUPLICATE_DISTANCE];
        int bidCount = 0;
        for (int eventIndex = 0; eventIndex < input.events(); eventIndex++) {
            if (EventType.of(eventIndex) != EventType.BID) {
                continue;
            }
            long time = startMillis + input.computeOffsetMillis(eventIndex);
            if (bidCount > 0 && random.nextInt(EVENTS_PER_DUPLICATE) == 0) {
                writeEvent(topic, time, recentBids[random.nextInt(Math.min(bidCount, recentBids.length))]);
            } else {
                UUID id = new UUID(random.nextLong(), random.nextLong());
                KeyedEvent bid = replaceId(generator.generateEvent(eventIndex, time), id);
                recentBids[bidCount++ % recentBids.length] = bid;
                writeEvent(topic, time, bid);
            }
        }
    }

    /** The id is an event's first field. */
    private static KeyedEvent replaceId(KeyedEvent event, UUID id) {
        String otherFields = event.json().substring(event.json().indexOf(','));
        return new KeyedEvent(event.key(), "{\"id\":\"" + id + "\"" + otherFields);
    }

    private void writeEvent(String topic, long time, KeyedEvent event) {
        writeRecord(topic, Utils.toPositive(Utils.murmur2(event.encodeKey())) % PARTITIONS, time, event);
    }

    private void writeRecord(String topic, int partition, long time, KeyedEvent event) {
        writer.writeGeneratedTableRecord(
                topic, partition, time, event.encodeKey(), event.json().getBytes(US_ASCII));
    }
}
