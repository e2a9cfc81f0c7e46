package io.eventd.cli.generate;

import static java.nio.charset.StandardCharsets.US_ASCII;

import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;

/** Generates events for the default pipeline. The same seed and times produce the same bytes. Not thread-safe. */
public final class OrderGenerator {
    private static final List<String> KNOWN_SYMBOLS =
            List.of("BTC", "ETH", "SOL", "XRP", "ADA", "DOT", "LTC", "AVAX", "LINK", "ATOM");
    private static final List<String> CHANNELS = List.of("web", "ios", "android", "api");
    private static final List<String> REGIONS = List.of("eu", "us", "apac");

    private final SplittableRandom random;
    private final String idPrefix;
    private final int userCount;
    private final String[] symbols;
    private final long outOfOrderMillis;
    private final StringBuilder json = new StringBuilder(320);
    private long sequence;

    /** An event time is up to {@code outOfOrderMillis} before the time at which the event is generated. */
    public OrderGenerator(long seed, int userCount, int symbolCount, long outOfOrderMillis) {
        this.random = new SplittableRandom(seed);
        this.idPrefix = Long.toHexString(seed) + "-";
        this.userCount = userCount;
        this.symbols = new String[symbolCount];
        Arrays.setAll(this.symbols, i -> i < KNOWN_SYMBOLS.size() ? KNOWN_SYMBOLS.get(i) : "SYM" + i);
        this.outOfOrderMillis = outOfOrderMillis;
    }

    /** Returns the JSON of the next event. Users are uniformly distributed, and symbols are skewed toward the first. */
    public byte[] generateEvent(long nowMillis) {
        int typePercentile = random.nextInt(100);
        int cents = 100 + random.nextInt(99_900);
        double popularity = random.nextDouble();
        json.setLength(0);
        // All values are generated here and need no escaping.
        json.append("{\"id\":\"").append(idPrefix).append(sequence++);
        json.append("\",\"type\":\"")
                .append(typePercentile < 80 ? "ORDER" : typePercentile < 95 ? "PAYMENT" : "REFUND");
        json.append("\",\"version\":1,\"source\":\"order-service\"");
        json.append(",\"eventTime\":").append(nowMillis - random.nextLong(outOfOrderMillis + 1));
        json.append(",\"userId\":\"user-").append(random.nextInt(userCount));
        json.append("\",\"amount\":").append(cents / 100).append('.');
        json.append(cents / 10 % 10).append(cents % 10);
        json.append(",\"symbol\":\"").append(symbols[(int) (popularity * popularity * symbols.length)]);
        json.append("\",\"status\":\"").append(random.nextInt(50) == 0 ? "FAILED" : "SUCCESS");
        json.append("\",\"ip\":\"10.0.").append(random.nextInt(256)).append('.').append(random.nextInt(256));
        json.append("\",\"channel\":\"").append(chooseRandom(CHANNELS));
        json.append("\",\"attributes\":{\"region\":\"").append(chooseRandom(REGIONS));
        json.append("\",\"vip\":").append(random.nextInt(10) == 0).append("}}");
        return json.toString().getBytes(US_ASCII);
    }

    private String chooseRandom(List<String> choices) {
        return choices.get(random.nextInt(choices.size()));
    }
}
