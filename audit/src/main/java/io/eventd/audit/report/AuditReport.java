package io.eventd.audit.report;

import io.eventd.audit.report.Discrepancy.CheckedOutput;
import io.eventd.audit.report.Discrepancy.Kind;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/**
 * The result of auditing one checkpoint.
 *
 * @param verifiedCounts the number of results, dead letters, journal values and Redis keys that matched
 * @param discrepancies the first few discrepancies of each output and kind
 * @param discrepancyCounts the number of all discrepancies, listed or not
 */
public record AuditReport(
        long checkpoint,
        long recordsRead,
        Map<CheckedOutput, Long> verifiedCounts,
        Map<UnverifiableReason, Long> unverifiableCounts,
        List<Discrepancy> discrepancies,
        Map<CheckedOutput, Map<Kind, Long>> discrepancyCounts) {

    public boolean passed() {
        return discrepancyCounts.isEmpty();
    }

    public long getVerifiedCount(CheckedOutput output) {
        return verifiedCounts.getOrDefault(output, 0L);
    }

    public long getDiscrepancyCount(CheckedOutput output, Kind kind) {
        return discrepancyCounts.getOrDefault(output, Map.of()).getOrDefault(kind, 0L);
    }

    /** Formats the report as {@code eventd audit} prints it. */
    @Override
    public String toString() {
        List<String> lines = new ArrayList<>();
        discrepancies.forEach(discrepancy -> lines.add(discrepancy.toString()));
        lines.add(String.format(
                Locale.ROOT,
                "Recomputed %,d records up to checkpoint %d. Verified %,d results, %,d dead letters and %,d Redis keys.",
                recordsRead,
                checkpoint,
                getVerifiedCount(CheckedOutput.RESULTS),
                getVerifiedCount(CheckedOutput.DEAD_LETTERS),
                getVerifiedCount(CheckedOutput.REDIS)));
        if (verifiedCounts.containsKey(CheckedOutput.SEARCH_INDEX)) {
            lines.add(String.format(
                    Locale.ROOT, "Verified %,d search documents.", getVerifiedCount(CheckedOutput.SEARCH_INDEX)));
        }
        unverifiableCounts.forEach((reason, count) ->
                lines.add(String.format(Locale.ROOT, "Unverifiable: %,d %s.", count, reason.description())));
        discrepancyCounts.forEach((output, kinds) -> kinds.forEach((kind, count) -> lines.add(String.format(
                Locale.ROOT,
                "Differences in %s: %,d %s.",
                Discrepancy.formatLabel(output),
                count,
                Discrepancy.formatLabel(kind)))));
        if (passed()) {
            lines.add("No differences.");
        }
        return String.join("\n", lines);
    }
}
