package io.eventd.cli.inspect;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.eventd.cli.terminal.DisplayFormats;
import io.eventd.core.result.RejectionReason;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;

/** Counts rejected events by reason, and keeps the first {@code samplesPerReason} of each as samples. */
public final class RejectionSummary {
    private static final int MAX_EXCERPT_CHARACTERS = 200;

    private final int samplesPerReason;
    private final Map<RejectionReason, ReasonSummary> summariesByReason = new EnumMap<>(RejectionReason.class);

    /** The location, error detail and excerpt of one rejected event. */
    public static final class Sample {
        private final String heading;
        private final String excerpt;

        public Sample(String location, String detail, byte[] event) {
            this.heading = location + ": " + detail;
            String prefix = new String(event, 0, Math.min(event.length, 8 * MAX_EXCERPT_CHARACTERS), UTF_8);
            this.excerpt = DisplayFormats.abbreviate(prefix, MAX_EXCERPT_CHARACTERS);
        }
    }

    private static final class ReasonSummary {
        private final List<Sample> samples = new ArrayList<>();
        private long count;
    }

    public RejectionSummary(int samplesPerReason) {
        this.samplesPerReason = samplesPerReason;
    }

    public void addRejection(RejectionReason reason, Supplier<Sample> sample) {
        ReasonSummary summary = summariesByReason.computeIfAbsent(reason, _ -> new ReasonSummary());
        if (summary.count++ < samplesPerReason) {
            summary.samples.add(sample.get());
        }
    }

    public long getTotalCount() {
        return summariesByReason.values().stream()
                .mapToLong(summary -> summary.count)
                .sum();
    }

    /** Returns lines that are safe to print, with the most frequent reason first. */
    public List<String> formatLines() {
        List<String> lines = new ArrayList<>();
        summariesByReason.entrySet().stream()
                .sorted(Comparator.comparingLong(entry -> -entry.getValue().count))
                .forEach(entry -> {
                    lines.add(entry.getKey().label() + ": "
                            + DisplayFormats.formatCount(entry.getValue().count, "event"));
                    for (Sample sample : entry.getValue().samples) {
                        lines.add("  " + DisplayFormats.escapeControlCharacters(sample.heading));
                        lines.add("    " + DisplayFormats.escapeControlCharacters(sample.excerpt));
                    }
                });
        return lines;
    }
}
