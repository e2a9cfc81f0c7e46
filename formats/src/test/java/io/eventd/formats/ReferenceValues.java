package io.eventd.formats;

import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Collectors;
import tools.jackson.core.StreamWriteFeature;
import tools.jackson.databind.json.JsonMapper;

/** Selects and formats paths in a reference model's record: maps, lists, strings, booleans, decimals and nulls. */
final class ReferenceValues {
    private static final JsonMapper JSON = JsonMapper.builder()
            .enable(StreamWriteFeature.WRITE_BIGDECIMAL_AS_PLAIN)
            .build();
    private static final List<String> TEXTS = List.of("", "a", "k", "é😀", "\"\\\n\0", "x".repeat(5000));

    private ReferenceValues() {}

    /** Returns some paths of {@code record}, including prefixes of others and some that it lacks. */
    static String[] selectPaths(Object record, Random random) {
        List<String> paths = new ArrayList<>(List.of("absent"));
        collectPaths(record, "", paths);
        Collections.shuffle(paths, random);
        return paths.stream().limit(1 + random.nextInt(12)).toArray(String[]::new);
    }

    /** Has the format of {@link DecoderFixture}. */
    static String formatFields(Object record, String[] paths) {
        return Arrays.stream(paths)
                .map(path -> findValue(record, path))
                .map(value -> value instanceof String text ? "<" + text + ">" : JSON.writeValueAsString(value))
                .collect(Collectors.joining("|"));
    }

    static BigDecimal toDecimal(Number number) {
        return Double.isFinite(number.doubleValue()) ? new BigDecimal(number.toString()).stripTrailingZeros() : null;
    }

    static String createText(Random random) {
        return TEXTS.get(random.nextInt(TEXTS.size()));
    }

    static long createLong(Random random) {
        return random.nextLong() >> random.nextInt(64);
    }

    static double createDouble(Random random) {
        return switch (random.nextInt(8)) {
            case 0 -> random.nextBoolean() ? Double.NaN : Double.NEGATIVE_INFINITY;
            case 1, 2, 3 -> random.nextGaussian() * Math.pow(10, random.nextInt(-25, 25));
            default -> createLong(random) / Math.pow(10, random.nextInt(9));
        };
    }

    private static void collectPaths(Object value, String prefix, List<String> paths) {
        if (value instanceof Map<?, ?> map) {
            map.forEach((key, child) -> {
                if (key.toString().matches("[a-z]\\w{0,9}")) {
                    paths.add(prefix + key);
                    collectPaths(child, prefix + key + "/", paths);
                }
            });
        } else if (value instanceof List<?> list) {
            for (int index = 0; index <= list.size(); index++) {
                paths.add(prefix + index);
                collectPaths(index < list.size() ? list.get(index) : null, prefix + index + "/", paths);
            }
        } else if (prefix.hashCode() % 5 == 0) {
            paths.add(prefix + "absent");
        }
    }

    private static Object findValue(Object record, String path) {
        Object value = record;
        for (String segment : path.split("/", -1)) {
            if (segment.matches("\\d+")) {
                int index = Integer.parseInt(segment);
                value = value instanceof List<?> list && index < list.size() ? list.get(index) : null;
            } else {
                value = value instanceof Map<?, ?> map ? map.get(segment) : null;
            }
        }
        return value;
    }
}
