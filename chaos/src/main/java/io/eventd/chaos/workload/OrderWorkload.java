package io.eventd.chaos.workload;

import static io.eventd.core.Limits.MAX_OUTLIER_RUN_LENGTH;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.eventd.chaos.workload.Workload.Message;
import io.eventd.core.config.SourceConfig;
import io.eventd.core.config.TimeSettings;
import java.math.BigDecimal;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Optional;
import java.util.SplittableRandom;
import java.util.StringJoiner;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.JsonNodeFactory;
import tools.jackson.databind.node.ObjectNode;

/**
 * An unbounded, seeded stream of events with the default pipeline's fields. Events are out of order, and some are late,
 * invalid, duplicated or outliers, and some records hold several. Event time advances much faster than the wall clock, so that day and week windows
 * close during a run.
 */
public final class OrderWorkload implements Workload {
    /**
     * Far enough in the past that no run reaches the present, and two days before daylight saving time starts in
     * Berlin.
     */
    static final long START_MILLIS = Instant.parse("1996-03-29T00:00:00Z").toEpochMilli();

    private static final long FUTURE_MILLIS =
            Instant.parse("2150-01-01T00:00:00Z").toEpochMilli();
    private static final int OUT_OF_ORDER_INTERVALS_PER_SECOND = 3;
    private static final String TIME_FIELD = "eventTime";

    /** A run of outliers starts once in this many events, so that two runs never merge in a partition. */
    private static final int OUTLIER_INTERVAL_EVENTS = 1000;

    private static final long MIN_OUTLIER_LEAD_MILLIS = Duration.ofDays(14).toMillis();

    /** Keeps outliers before their Kafka timestamps, so that they are not rejected as future events. */
    private static final long MAX_OUTLIER_LEAD_MILLIS = Duration.ofDays(3650).toMillis();

    /** The percentage of events that exceed the allowed lateness. */
    private static final int LATE_PERCENT = 2;

    static final int USER_COUNT = 60;
    static final int SKU_COUNT = 12;
    private static final List<String> SYMBOLS = List.of("BTC", "ETH", "SOL", "ADA", "DOT", "a:b%c", "比特币");
    private static final List<String> CHANNELS = List.of("web", "app", "api");

    private final SplittableRandom random;
    private final List<String> topics;
    private final long outOfOrderMillis;
    private final long latenessMillis;
    private final double stepMillis;
    private final boolean sendsOutliers;
    private final Deque<Message> pendingMessages = new ArrayDeque<>();
    private long eventCount;
    private long outlierCount;

    /** Sends to the topics of all {@code sources}, at a pace that suits the time settings of the first. */
    public OrderWorkload(List<SourceConfig> sources, long seed, double eventsPerSecond) {
        TimeSettings time = sources.getFirst().time();
        random = new SplittableRandom(seed);
        topics = sources.stream().flatMap(source -> source.topics().stream()).toList();
        outOfOrderMillis = Math.max(1000, time.outOfOrderMillis());
        latenessMillis = Math.max(1000, time.latenessMillis());
        stepMillis = OUT_OF_ORDER_INTERVALS_PER_SECOND * outOfOrderMillis / eventsPerSecond;
        sendsOutliers = sources.stream()
                .allMatch(source -> TIME_FIELD.equals(source.time().field()));
    }

    @Override
    public Message next() {
        long streamTime = computeStreamTime();
        eventCount++;
        if (sendsOutliers && eventCount % OUTLIER_INTERVAL_EVENTS == 0) {
            enqueueOutlierRun(streamTime);
        }
        if (!pendingMessages.isEmpty()) {
            return pendingMessages.remove();
        }
        long watermark = streamTime - outOfOrderMillis;
        if (drawWithPercent(LATE_PERCENT)) {
            return createMessage(createOrder(watermark - latenessMillis * 2 - random.nextLong(latenessMillis * 8)));
        }
        if (drawWithPercent(3)) {
            return createMessage(createOrder(watermark - random.nextLong(latenessMillis)));
        }
        if (drawWithPercent(2)) {
            return createBatch(streamTime);
        }
        ObjectNode order = createOrder(streamTime - random.nextLong(outOfOrderMillis));
        if (drawWithPercent(1)) {
            return createInvalidMessage(order);
        }
        Message message = createMessage(order);
        // Only valid, on-time events are duplicated, so that the result does not depend on which duplicate comes first.
        if (drawWithPercent(2)) {
            pendingMessages.add(message);
        }
        return message;
    }

    @Override
    public Optional<Outliers> getOutliers() {
        return outlierCount == 0
                ? Optional.empty()
                : Optional.of(new Outliers(outlierCount, topics, computeStreamTime()));
    }

    long computeStreamTime() {
        return START_MILLIS + (long) (stepMillis * eventCount);
    }

    /** Enqueues consecutive records for one partition: a single one, the longest tolerated run, or a random number. */
    private void enqueueOutlierRun(long streamTime) {
        int runLength = pickRandom(List.of(1, MAX_OUTLIER_RUN_LENGTH, random.nextInt(2, MAX_OUTLIER_RUN_LENGTH)));
        long time = streamTime + random.nextLong(MIN_OUTLIER_LEAD_MILLIS, MAX_OUTLIER_LEAD_MILLIS);
        String topic = pickRandom(topics);
        for (int index = 0; index < runLength; index++) {
            ObjectNode order = createOrder(time + random.nextLong(outOfOrderMillis));
            // In a shared group, an outlier's window would hold the `latest` key for the rest of the run.
            order.put("id", "outlier" + outlierCount++).put("userId", "outlier").put("symbol", "OUTLIER");
            pendingMessages.add(new Message(topic, null, order.toString().getBytes(UTF_8), List.of(), index > 0));
        }
    }

    /** Returns one record with several events, as an array or as lines. Some of them are duplicates or have no time. */
    private Message createBatch(long streamTime) {
        StringJoiner batch = random.nextBoolean() ? new StringJoiner(",", "[", "]") : new StringJoiner("\n");
        for (int remaining = random.nextInt(2, 5); remaining > 0; remaining--) {
            ObjectNode order = createOrder(streamTime - random.nextLong(outOfOrderMillis));
            order.put("id", "e" + eventCount + "-" + random.nextInt(8));
            batch.add((drawWithPercent(10) ? order.without(TIME_FIELD) : order).toString());
        }
        return createMessage(batch.toString().getBytes(UTF_8));
    }

    private ObjectNode createOrder(long time) {
        ObjectNode order = JsonNodeFactory.instance.objectNode();
        order.put("id", "e" + eventCount).put("type", drawWithPercent(80) ? "ORDER" : "VIEW");
        order.put("version", 1).put("source", "chaos").put(TIME_FIELD, time);
        // Squaring makes a few users frequent and leaves gaps for the others, which end their sessions.
        order.put("userId", "user-" + (int) (USER_COUNT * Math.pow(random.nextDouble(), 2)));
        order.put("amount", BigDecimal.valueOf(random.nextInt(1, 100_000), 2));
        order.put("symbol", drawWithPercent(3) ? null : pickRandom(SYMBOLS));
        order.put("status", drawWithPercent(10) ? "FAILED" : "PAID");
        order.put("ip", "10.0." + random.nextInt(8) + "." + random.nextInt(256));
        order.put("channel", pickRandom(CHANNELS));
        order.putObject("attributes").put("latencyMs", 1 + (int) (40 * random.nextExponential()));
        ArrayNode items = order.putArray("items");
        for (int remaining = random.nextInt(4); remaining > 0; remaining--) {
            items.addObject()
                    .put("sku", "sku-" + random.nextInt(SKU_COUNT))
                    .put("price", BigDecimal.valueOf(random.nextInt(1, 10_000), 2))
                    .put("quantity", random.nextInt(1, 5))
                    .putArray("tags")
                    .add(drawWithPercent(2) ? "gift" : "standard");
        }
        return order;
    }

    private Message createInvalidMessage(ObjectNode order) {
        return switch (random.nextInt(9)) {
            case 0 -> createMessage(order.toString().substring(0, 30).getBytes(UTF_8));
            case 1 -> createMessage(new byte[] {(byte) 0xFF, 0, (byte) 0xC3});
            case 2 -> createMessage((byte[]) null);
            case 3 -> createMessage(order.without(TIME_FIELD));
            case 4 -> createMessage(order.put(TIME_FIELD, FUTURE_MILLIS));
            case 5 -> createMessage(order.put("userId", "u".repeat(5000)));
            case 6 -> createMessage(order.put("items", "none"));
            case 7 -> {
                order.withArrayProperty("items")
                        .addObject()
                        .put("price", MarketplaceWorkload.INVALID_NUMBER)
                        .put("quantity", 1);
                yield createMessage(order);
            }
            default -> createMessage(order.put("amount", MarketplaceWorkload.INVALID_NUMBER));
        };
    }

    private Message createMessage(ObjectNode event) {
        return createMessage(event.toString().getBytes(UTF_8));
    }

    private Message createMessage(byte @Nullable [] value) {
        return new Message(pickRandom(topics), value);
    }

    private boolean drawWithPercent(int percent) {
        return random.nextInt(100) < percent;
    }

    private <T> T pickRandom(List<T> choices) {
        return choices.get(random.nextInt(choices.size()));
    }
}
