package io.eventd.bench.function;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.math.BigDecimal;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.List;
import java.util.Locale;
import java.util.SplittableRandom;
import java.util.stream.IntStream;

/** Seeded events with an argument for every function. URLs and times do not repeat, so that caches do not hide a cost. */
final class FunctionInput {
    private static final Instant START = Instant.parse("2025-03-01T00:00:00Z");
    private static final long MAX_AGE_MILLIS = Duration.ofDays(90).toMillis();
    private static final DateTimeFormatter LOCAL_TIME_FORMAT =
            DateTimeFormatter.ofPattern("dd.MM.yyyy HH:mm:ss", Locale.ROOT).withZone(ZoneOffset.UTC);
    private static final List<String> CHANNELS = List.of("web", "ios", "android", "api");
    private static final List<String> CITIES = List.of("Zürich", "São Paulo", "Leeds", "Αθήνα");
    private static final List<String> ZONES = List.of("Europe/Berlin", "America/New_York", "Asia/Kolkata", "UTC");
    private static final List<String> PLATFORMS = List.of("Windows NT 10.0; Win64; x64", "Linux; Android 14; Mobile");

    private final SplittableRandom random = new SplittableRandom(1);

    private FunctionInput() {}

    static List<byte[]> generateEvents(int count) {
        return IntStream.range(0, count)
                .mapToObj(new FunctionInput()::generateEvent)
                .toList();
    }

    private byte[] generateEvent(int index) {
        Instant createdAt = START.minusMillis(random.nextLong(MAX_AGE_MILLIS));
        BigDecimal amount = BigDecimal.valueOf(random.nextInt(100, 100_000), 2);
        return """
                {"eventTime":%s,"userId":"user-%s","amount":%s,"quantity":%s,"channel":"%s","city":"%s","zone":"%s",\
                "url":"https://shop.example/item/%s?ref=mail-%s&page=2",\
                "userAgent":"Mozilla/5.0 (%s) AppleWebKit/537.36 (KHTML, like Gecko) Chrome/120.0.%s.0 Safari/537.36",\
                "createdAt":"%s","shippedAt":"%s","localTime":"%s","tags":["new","%s","sale"],\
                "body":"{\\"id\\":%s,\\"cart\\":{\\"items\\":3,\\"total\\":%s}}"}""".formatted(
                        START.toEpochMilli() + index - random.nextInt(5_000),
                        random.nextInt(1_000_000),
                        amount,
                        random.nextInt(1, 10),
                        pickRandom(CHANNELS),
                        pickRandom(CITIES),
                        pickRandom(ZONES),
                        index,
                        random.nextInt(1_000),
                        pickRandom(PLATFORMS),
                        random.nextInt(1_000),
                        createdAt,
                        createdAt.plusMillis(random.nextLong(MAX_AGE_MILLIS)),
                        LOCAL_TIME_FORMAT.format(createdAt),
                        pickRandom(CHANNELS),
                        index,
                        amount)
                .getBytes(UTF_8);
    }

    private String pickRandom(List<String> choices) {
        return choices.get(random.nextInt(choices.size()));
    }
}
