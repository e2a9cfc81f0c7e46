package io.eventd.bench.workload;

import static java.nio.charset.StandardCharsets.US_ASCII;

import io.eventd.cli.generate.OrderGenerator;
import java.math.BigDecimal;
import java.util.SplittableRandom;
import java.util.StringJoiner;
import tools.jackson.core.JsonParser;
import tools.jackson.core.JsonToken;
import tools.jackson.databind.json.JsonMapper;

/** Generates seeded events of one dataset profile. */
public final class EventGenerator {
    public static final int SYMBOLS = 500;

    /** Within the default {@code out-of-order}. */
    public static final long DISORDER_MILLIS = 5_000;

    /** It is also the prefix of each order's id, which the order's index follows. */
    private static final long ORDER_SEED = 1;

    private static final long PAYMENT_SEED = 5;
    private static final long OUT_OF_ORDER_MILLIS = 10_000;
    private static final long MINUTE_MILLIS = 60_000;
    private static final int LARGE_BYTES = 2_000;
    private static final int SKU_COUNT = 10_000;
    private static final int MAX_LINE_ITEMS = 5;
    private static final int PAYMENT_DELAY_COUNT = 16;
    private static final long PAYMENT_DELAY_STEP_MILLIS = 4_500;

    private final DatasetProfile profile;
    private final InputDataset input;
    private final OrderGenerator orders;
    private final OrderGenerator hotOrders = new OrderGenerator(2, 1, 1, DISORDER_MILLIS);
    private final SplittableRandom random = new SplittableRandom(3);
    private long eventIndex;

    public EventGenerator(DatasetProfile profile, InputDataset input) {
        this.profile = profile;
        this.input = input;
        long seed = profile == DatasetProfile.PAYMENTS ? PAYMENT_SEED : ORDER_SEED;
        this.orders = new OrderGenerator(seed, input.users(), SYMBOLS, DISORDER_MILLIS);
    }

    public byte[] next(long nowMillis) {
        OrderGenerator generator = profile == DatasetProfile.HOT_KEY && random.nextInt(10) > 0 ? hotOrders : orders;
        boolean correction = profile == DatasetProfile.CORRECTIONS && random.nextInt(20) == 0;
        return encode(generator.generateEvent(correction ? pickTimeInLastClosedMinute(nowMillis) : nowMillis));
    }

    /** Returns an event that advances its partition's stream time, and that every metric filters out. */
    byte[] createFinalEvent(long timeMillis) {
        String json = new String(orders.generateEvent(timeMillis), US_ASCII);
        return encode(json.replace("\"ORDER\"", "\"REFUND\"").getBytes(US_ASCII));
    }

    private long pickTimeInLastClosedMinute(long nowMillis) {
        long end = (nowMillis - OUT_OF_ORDER_MILLIS) / MINUTE_MILLIS * MINUTE_MILLIS;
        return end - 1 - random.nextLong(MINUTE_MILLIS - DISORDER_MILLIS);
    }

    private byte[] encode(byte[] json) {
        return switch (profile) {
            case PLAIN, HOT_KEY, CORRECTIONS, CARDS -> json;
            case CSV -> toCsvRow(json).getBytes(US_ASCII);
            case AVRO -> BinaryOrders.encodeAvro(json);
            case PROTOBUF -> BinaryOrders.encodeProtobuf(json);
            case LINE_ITEMS -> addItems(json, generateLineItems());
            case LARGE -> addItems(json, generatePaddingItems(LARGE_BYTES - json.length));
            case NESTED -> ("{\"message\":{\"order\":" + new String(json, US_ASCII) + "}}").getBytes(US_ASCII);
            case ACCOUNTS -> prependField(json, "accountId", "account-" + pickAccount(eventIndex++));
            case PAYMENTS -> prependField(json, "orderId", ORDER_SEED + "-" + pickPaidOrder(eventIndex++));
            case CUSTOMERS, ORDER_CHANGELOG, PERSON, AUCTION, BID, REDELIVERED_BID ->
                throw new IllegalStateException(profile + " has another generator.");
        };
    }

    /**
     * Events that are close enough to have the same time get different remainders, and so different accounts. Systems
     * would otherwise order them differently.
     */
    private long pickAccount(long index) {
        long modulus = input.countTopicEvents(DISORDER_MILLIS + 1) + 1;
        return index % modulus + modulus * random.nextLong(Math.ceilDiv(input.users(), modulus));
    }

    /** The delay depends on the remainder of the index and preserves it, so no order is paid twice. */
    private long pickPaidOrder(long index) {
        long delayMillis = (1 + index % PAYMENT_DELAY_COUNT) * PAYMENT_DELAY_STEP_MILLIS;
        return index - input.countTopicEvents(delayMillis) / PAYMENT_DELAY_COUNT * PAYMENT_DELAY_COUNT;
    }

    private static byte[] prependField(byte[] json, String name, String text) {
        return ("{\"" + name + "\":\"" + text + "\"," + new String(json, 1, json.length - 1, US_ASCII))
                .getBytes(US_ASCII);
    }

    private static String toCsvRow(byte[] json) {
        StringJoiner row = new StringJoiner(",");
        try (JsonParser parser = JsonMapper.shared().createParser(json)) {
            for (JsonToken token = parser.nextToken(); token != null; token = parser.nextToken()) {
                if (token.isScalarValue()) {
                    row.add(parser.getString());
                }
            }
        }
        return row.toString();
    }

    private static byte[] addItems(byte[] json, StringJoiner items) {
        return (new String(json, 0, json.length - 1, US_ASCII) + ",\"items\":[" + items + "]}").getBytes(US_ASCII);
    }

    private StringJoiner generateLineItems() {
        StringJoiner items = new StringJoiner(",");
        for (int remaining = 1 + random.nextInt(MAX_LINE_ITEMS); remaining > 0; remaining--) {
            items.add("{\"sku\":\"sku-" + random.nextInt(SKU_COUNT) + "\",\"price\":"
                    + BigDecimal.valueOf(random.nextInt(100, 20_000), 2) + ",\"quantity\":" + random.nextInt(1, 10)
                    + "}");
        }
        return items;
    }

    private StringJoiner generatePaddingItems(int minBytes) {
        StringJoiner items = new StringJoiner(",");
        while (items.length() < minBytes) {
            items.add("{\"sku\":\"sku-" + random.nextInt(100_000)
                    + "\",\"title\":\"A product with a title of ordinary length\",\"quantity\":"
                    + (1 + random.nextInt(9)) + "}");
        }
        return items;
    }
}
