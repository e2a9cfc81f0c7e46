package io.eventd.core.upgrade;

import static java.util.stream.Collectors.joining;

import io.eventd.core.FatalException;
import io.eventd.core.config.SourceConfig;
import io.eventd.core.upgrade.UpgradePlan.Step;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;

/** Checks that existing state is still valid after a change to the sources, which are identified by their topics. */
final class SourceCompatibility {
    private static final String STATE_KEPT = "; all state is kept";

    private SourceCompatibility() {}

    /**
     * Allows added, removed and renamed sources, topics added to a source that is not a table, and changes to {@code start}, {@code out-of-order},
     * {@code lateness}, {@code idle} and the computed fields that {@code time.field} and {@code dedupe} do not read. The
     * error names the changed settings but not their values, which may come from the environment.
     */
    static void requireCompatible(
            List<SourceConfig> previous, List<SourceConfig> current, FormatFingerprinter formats) {
        String changes = describeConflicts(previous, current, formats);
        if (!changes.isEmpty()) {
            throw new FatalException(
                    "Incompatible source change: " + changes + ". Revert the source to the settings of"
                            + " the saved state, or recompute all results from the retained input with `eventd upgrade --reprocess`.");
        }
    }

    /** Returns an empty text if the state stays valid. */
    static String describeConflicts(
            List<SourceConfig> previous, List<SourceConfig> current, FormatFingerprinter formats) {
        return previous.stream()
                .flatMap(source -> findSuccessor(source, previous, current).stream()
                        .flatMap(successor -> findConflicts(source, successor, previous, current, formats)))
                .distinct()
                .collect(joining(", "));
    }

    /** Returns the steps of the upgrade plan for sources that have passed {@link #requireCompatible}. */
    static List<Step> describeChanges(List<SourceConfig> previous, List<SourceConfig> current) {
        List<Step> steps = new ArrayList<>();
        for (SourceConfig source : current) {
            SourceConfig predecessor = source.findSameSource(previous).orElse(null);
            if (predecessor == null) {
                steps.add(new Step(source.settingPath(), "added; it is read from its start setting", false));
            } else if (!listSettings(predecessor).equals(listSettings(source))) {
                steps.add(new Step(source.settingPath(), "new settings" + STATE_KEPT, false));
            } else if (!predecessor.name().equals(source.name())) {
                steps.add(new Step(source.settingPath(), "renamed from " + predecessor.name() + STATE_KEPT, false));
            }
        }
        previous.stream()
                .filter(source -> source.findSameSource(current).isEmpty())
                .forEach(source ->
                        steps.add(new Step(source.settingPath(), "removed; its topics are no longer read", false)));
        return steps;
    }

    /** A change to a computed field is reported for the metrics that read it. */
    private static List<Object> listSettings(SourceConfig source) {
        return Arrays.asList(source.topics(), source.format(), source.start(), source.time(), source.dedupe());
    }

    /** A source that keeps its name and has only new topics is more often a configuration error than a replacement. */
    private static Optional<SourceConfig> findSuccessor(
            SourceConfig source, List<SourceConfig> previous, List<SourceConfig> current) {
        return source.findSameSource(current)
                .or(() -> current.stream()
                        .filter(candidate -> candidate.name().equals(source.name())
                                && candidate.findSameSource(previous).isEmpty())
                        .findFirst());
    }

    private static Stream<String> findConflicts(
            SourceConfig source,
            SourceConfig successor,
            List<SourceConfig> previous,
            List<SourceConfig> current,
            FormatFingerprinter formats) {
        List<String> conflicts = new ArrayList<>();
        for (String topic : source.topics()) {
            if (!successor.topics().contains(topic)) {
                conflicts.add(
                        "topic " + topic + (isRead(topic, current) ? " moved to another source" : " was removed"));
            }
        }
        for (String topic : successor.topics()) {
            if (!source.topics().contains(topic) && isRead(topic, previous)) {
                conflicts.add("topic " + topic + " moved to another source");
            } else if (!source.topics().contains(topic) && source.table() != null) {
                // Lookups would not wait for the topic's existing rows, because the table's snapshot is already read.
                conflicts.add("topic " + topic + " was added to the table " + successor.settingPath());
            }
        }
        Map<String, String> oldSettings = SemanticFingerprint.getDecodingSettings(source, formats);
        Map<String, String> newSettings = SemanticFingerprint.getDecodingSettings(successor, formats);
        return Stream.concat(
                conflicts.stream(),
                Stream.concat(oldSettings.keySet().stream(), newSettings.keySet().stream())
                        .filter(name -> !Objects.equals(oldSettings.get(name), newSettings.get(name)))
                        .map(name -> successor.settingPath() + "." + name + " changed"));
    }

    private static boolean isRead(String topic, List<SourceConfig> sources) {
        return sources.stream().anyMatch(source -> source.topics().contains(topic));
    }
}
