package io.eventd.dashboard.prometheus;

import java.util.LinkedHashMap;
import java.util.Map;
import java.util.stream.Collectors;

/**
 * Collects gauges in Prometheus's text format. The client library would rename a gauge whose name ends in {@code
 * _total} or {@code _info}, as a user's value may.
 */
final class GaugeWriter {
    private final Map<String, StringBuilder> linesByGauge = new LinkedHashMap<>();

    /** Returns the labels as a sample has them. Their names must be valid. */
    static String formatLabels(Map<String, String> labels) {
        return labels.entrySet().stream()
                .map(label ->
                        label.getKey() + "=\"" + escapeText(label.getValue()).replace("\"", "\\\"") + "\"")
                .collect(Collectors.joining(",", "{", "}"));
    }

    /** @param labels a result of {@link #formatLabels} */
    void addSample(String gauge, String help, String labels, double value) {
        linesByGauge
                .computeIfAbsent(
                        gauge,
                        _ -> new StringBuilder(
                                "# HELP " + gauge + " " + escapeText(help) + "\n# TYPE " + gauge + " gauge\n"))
                .append(gauge)
                .append(labels)
                .append(' ')
                .append(Double.isInfinite(value) ? (value > 0 ? "+Inf" : "-Inf") : Double.toString(value))
                .append('\n');
    }

    String toText() {
        return String.join("", linesByGauge.values());
    }

    private static String escapeText(String text) {
        return text.replace("\\", "\\\\").replace("\n", "\\n");
    }
}
