package io.eventd.chaos.report;

import io.eventd.audit.report.AuditReport;
import io.eventd.chaos.invariant.ProgressSample;
import io.eventd.chaos.invariant.Violation;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;

/**
 * The result of a chaos run.
 *
 * @param verifiedOutlierCount the number of outliers that were shown to have made no event late
 * @param failures errors that prevented a fault from taking effect, the cluster from recovering, or the audit from
 *     running
 * @param writeCount the number of Redis writes that were checked
 * @param violations the first few of {@code violationCount}
 * @param failoverCount all failovers, including those outside a fault
 * @param transactionalIdCount the number of the pipeline's transactional ids on the broker at the end
 */
public record ChaosResult(
        String pipelineName,
        long seed,
        long eventsSent,
        long verifiedOutlierCount,
        List<InjectedFault> injectedFaults,
        List<String> failures,
        List<ProgressSample> samples,
        long writeCount,
        long violationCount,
        List<Violation> violations,
        int failoverCount,
        int transactionalIdCount,
        Optional<AuditReport> audit) {

    /** Returns true if every fault took effect, the cluster recovered, and nothing was lost, duplicated or wrong. */
    public boolean passed() {
        return failures.isEmpty()
                && violationCount == 0
                && audit.filter(AuditReport::passed).isPresent();
    }

    public int countUnexpectedFailovers() {
        return failoverCount
                - injectedFaults.stream().mapToInt(InjectedFault::failoverCount).sum();
    }

    String formatStatus() {
        return passed() ? "Passed: nothing was lost, duplicated or wrong." : "FAILED.";
    }

    List<String> formatSummaryLines() {
        List<String> lines = new ArrayList<>(failures);
        lines.add(String.format(
                Locale.ROOT,
                "Sent %,d events and injected %,d faults. Flink failed over %,d times, %,d of them outside a fault."
                        + " The broker holds %,d transactional ids.",
                eventsSent,
                injectedFaults.size(),
                failoverCount,
                countUnexpectedFailovers(),
                transactionalIdCount));
        if (verifiedOutlierCount > 0) {
            lines.add(String.format(
                    Locale.ROOT,
                    "No stream time followed any of the %,d outliers, so they made no event late.",
                    verifiedOutlierCount));
        }
        formatTakeoverTimes().ifPresent(lines::add);
        violations.forEach(violation -> lines.add(violation.toString()));
        lines.add(String.format(
                Locale.ROOT,
                "Checked %,d writes to Redis: %,d were uncommitted or moved a key backwards.",
                writeCount,
                violationCount));
        audit.ifPresent(report -> lines.addAll(report.toString().lines().toList()));
        return lines;
    }

    private Optional<String> formatTakeoverTimes() {
        long[] millis = injectedFaults.stream()
                .filter(fault -> fault.name().startsWith("kill-taskmanager"))
                .flatMapToLong(fault -> fault.newValueMillis().stream())
                .sorted()
                .toArray();
        if (millis.length == 0) {
            return Optional.empty();
        }
        long median = (millis[(millis.length - 1) / 2] + millis[millis.length / 2]) / 2;
        return Optional.of("From a TaskManager's kill to the next new value in Redis: median "
                + InjectedFault.formatSeconds(median) + ", worst "
                + InjectedFault.formatSeconds(millis[millis.length - 1]) + ", of " + millis.length + ".");
    }

    @Override
    public String toString() {
        return String.join("\n", formatSummaryLines()) + "\n" + formatStatus() + " Seed " + seed + ".";
    }
}
