package io.eventd.dashboard.prometheus;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.zip.CRC32;

/** Derives valid and distinct Prometheus names from the names and expressions of a pipeline file. */
final class PrometheusNames {
    /** The label of every series, and those that Prometheus adds itself. */
    private static final Set<String> RESERVED_LABELS = Set.of("pipeline", "job", "instance");

    /** Identifies one value of one metric. */
    record ValueName(String metric, String value) {
        @Override
        public String toString() {
            return metric + "." + value;
        }
    }

    private PrometheusNames() {}

    /** Returns the part of each gauge's name that follows the prefix. */
    static Map<ValueName, String> assignGaugeNames(List<ValueName> values) {
        return assignNames(values, UnaryOperator.identity());
    }

    static Map<String, String> assignLabelNames(List<String> expressions) {
        return assignNames(
                expressions, name -> RESERVED_LABELS.contains(name) || name.matches("(\\d.*)?") ? "by_" + name : name);
    }

    /**
     * Every name that collides gets a checksum of its text. If the first kept its name, reordering the file could point
     * an alert at another value.
     */
    private static <T> Map<T, String> assignNames(List<T> items, UnaryOperator<String> prefixer) {
        Function<T, String> toName = item -> prefixer.apply(replaceInvalidCharacters(item.toString()));
        Map<String, Long> countsByName =
                items.stream().distinct().collect(Collectors.groupingBy(toName, Collectors.counting()));
        return items.stream().distinct().collect(Collectors.toMap(Function.identity(), item -> {
            String name = toName.apply(item);
            // No other name has two underscores in a row.
            return countsByName.getOrDefault(name, 0L) == 1 ? name : name + "__" + computeChecksum(item.toString());
        }));
    }

    private static String replaceInvalidCharacters(String text) {
        return text.replaceAll("[^a-zA-Z0-9]+", "_").replaceAll("^_|_$", "");
    }

    private static String computeChecksum(String text) {
        CRC32 checksum = new CRC32();
        checksum.update(text.getBytes(UTF_8));
        return HexFormat.of().toHexDigits((int) checksum.getValue());
    }
}
