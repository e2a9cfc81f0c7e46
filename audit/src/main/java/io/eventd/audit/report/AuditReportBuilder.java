package io.eventd.audit.report;

import io.eventd.audit.report.CheckResult.Match;
import io.eventd.audit.report.Discrepancy.CheckedOutput;
import io.eventd.audit.report.Discrepancy.Kind;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;

/** Collects check results in bounded memory. */
public final class AuditReportBuilder {
    private static final int MAX_DETAIL_CHARS = 600;

    /** The maximum number of discrepancies listed for each output and kind. All are counted. */
    private static final int MAX_LISTED_PER_KIND = 20;

    private final List<Discrepancy> discrepancies = new ArrayList<>();
    private final Map<CheckedOutput, Map<Kind, Long>> discrepancyCounts = new EnumMap<>(CheckedOutput.class);
    private final Map<CheckedOutput, Long> verifiedCounts = new EnumMap<>(CheckedOutput.class);
    private final Map<UnverifiableReason, Long> unverifiableCounts = new EnumMap<>(UnverifiableReason.class);
    private final Map<CheckedOutput, UnverifiableReason> unverifiableOutputs = new EnumMap<>(CheckedOutput.class);

    /** Declares that the expectations for {@code output} may be wrong, so that a comparison cannot find a difference. */
    public void markUnverifiable(CheckedOutput output, UnverifiableReason reason) {
        unverifiableOutputs.put(output, reason);
    }

    public void recordUnverifiable(UnverifiableReason reason) {
        unverifiableCounts.merge(reason, 1L, Long::sum);
    }

    public void recordDiscrepancy(CheckedOutput output, Kind kind, String subject, String detail) {
        long count = discrepancyCounts
                .computeIfAbsent(output, _ -> new EnumMap<>(Kind.class))
                .merge(kind, 1L, Long::sum);
        if (count <= MAX_LISTED_PER_KIND) {
            String truncatedDetail =
                    detail.length() > MAX_DETAIL_CHARS ? detail.substring(0, MAX_DETAIL_CHARS) + "..." : detail;
            discrepancies.add(new Discrepancy(output, kind, subject, truncatedDetail));
        }
    }

    public void recordResult(CheckedOutput output, Supplier<String> subject, CheckResult checkResult) {
        UnverifiableReason outputReason = unverifiableOutputs.get(output);
        switch (checkResult) {
            case CheckResult.Mismatch _ when outputReason != null -> recordUnverifiable(outputReason);
            case CheckResult.Mismatch(Kind kind, String detail) ->
                recordDiscrepancy(output, kind, subject.get(), detail);
            case CheckResult.Unverifiable(UnverifiableReason reason) -> recordUnverifiable(reason);
            case Match.VERIFIED -> verifiedCounts.merge(output, 1L, Long::sum);
            case Match.ABSENT -> {}
        }
    }

    public AuditReport build(long checkpoint, long recordsRead) {
        discrepancies.sort(Comparator.comparing(Discrepancy::output).thenComparing(Discrepancy::kind));
        return new AuditReport(
                checkpoint,
                recordsRead,
                verifiedCounts,
                unverifiableCounts,
                List.copyOf(discrepancies),
                discrepancyCounts);
    }
}
