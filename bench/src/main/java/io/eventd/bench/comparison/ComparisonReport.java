package io.eventd.bench.comparison;

import io.eventd.bench.report.MarkdownTable;
import io.eventd.bench.report.SampleStatistics;
import io.eventd.bench.workload.InputDataset;
import io.eventd.bench.workload.Workload;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.function.ToDoubleFunction;

/** The run results of all systems for one workload. */
public final class ComparisonReport {
    private final Workload workload;
    private final InputDataset input;
    private final Map<SystemUnderTest, List<RunResult.Finished>> finishedRuns = new EnumMap<>(SystemUnderTest.class);
    private final Map<SystemUnderTest, RunResult> unfinishedRuns = new EnumMap<>(SystemUnderTest.class);
    private int resultCount;

    ComparisonReport(Workload workload, InputDataset input) {
        this.workload = workload;
        this.input = input;
    }

    void add(SystemUnderTest system, RunResult result, int expectedResultCount) {
        resultCount = expectedResultCount;
        switch (result) {
            case RunResult.Finished finished ->
                finishedRuns.computeIfAbsent(system, _ -> new ArrayList<>()).add(finished);
            case RunResult.TimedOut _, RunResult.Failed _ -> unfinishedRuns.put(system, result);
        }
    }

    Workload workload() {
        return workload;
    }

    boolean hasRun(SystemUnderTest system) {
        return finishedRuns.containsKey(system) || unfinishedRuns.containsKey(system);
    }

    boolean hasFailed(SystemUnderTest system) {
        return unfinishedRuns.get(system) instanceof RunResult.Failed;
    }

    boolean hasFinishedAllRuns(SystemUnderTest system) {
        return !unfinishedRuns.containsKey(system);
    }

    /** A timeout does not count as a failure. */
    boolean hasNoFailures() {
        return unfinishedRuns.keySet().stream().noneMatch(this::hasFailed);
    }

    /** Returns empty if the system has not run, or if it or eventd has failed. */
    Optional<PeerRate> findRate(SystemUnderTest system) {
        return !hasRun(system) || hasFailed(system) || hasFailed(SystemUnderTest.EVENTD)
                ? Optional.empty()
                : Optional.of(computePeerRate(system));
    }

    Optional<PeerRate> findFastestPeer(Predicate<SystemUnderTest> isPeer) {
        return Arrays.stream(SystemUnderTest.values())
                .filter(isPeer)
                .flatMap(system -> findRate(system).stream())
                .max(Comparator.comparingDouble(PeerRate::rate));
    }

    public String toMarkdown() {
        MarkdownTable table = new MarkdownTable(
                "System",
                "Runs",
                "Events/s",
                "eventd's speed-up",
                "Events per CPU-second",
                "Peak RSS, MiB",
                "Largest checkpoint, MiB");
        for (SystemUnderTest system : SystemUnderTest.values()) {
            switch (unfinishedRuns.get(system)) {
                case RunResult.Failed failed -> table.addRow(system.title(), "", "**failed**: " + failed.reason());
                case RunResult.TimedOut timedOut
                when !finishedRuns.containsKey(system) -> addTimedOutRow(table, system, timedOut);
                case RunResult.TimedOut _, RunResult.Finished _ -> addFinishedRow(table, system);
                case null -> {
                    if (finishedRuns.containsKey(system)) {
                        addFinishedRow(table, system);
                    }
                }
            }
        }
        return "### %s\n\n%s: %s. Every run that finished gave the same %s results.\n\n%s"
                .formatted(workload, workload.description(), input, SampleStatistics.formatInteger(resultCount), table);
    }

    private void addTimedOutRow(MarkdownTable table, SystemUnderTest system, RunResult.TimedOut timedOut) {
        PeerRate bound = computePeerRate(system);
        table.addRow(
                system.title(), "stopped at " + timedOut.seconds() + " s", bound.formatRate(), bound.formatSpeedup());
    }

    private void addFinishedRow(MarkdownTable table, SystemUnderTest system) {
        SampleStatistics rate = computeRate(system);
        table.addRow(
                system.title(),
                rate.count() + (hasFinishedAllRuns(system) ? "" : ", then one timeout"),
                rate,
                system == SystemUnderTest.EVENTD ? "" : computePeerRate(system).formatSpeedup(),
                computeStatistics(system, run -> input.countEvents() / run.cpuSeconds()),
                computeStatistics(system, run -> run.peakResidentBytes() / SampleStatistics.MIB),
                system.hasCheckpoints()
                        ? computeStatistics(system, run -> run.checkpointBytes().orElseThrow() / SampleStatistics.MIB)
                        : "none");
    }

    private PeerRate computePeerRate(SystemUnderTest system) {
        double eventdRate = computeRate(SystemUnderTest.EVENTD).median();
        return !finishedRuns.containsKey(system) && unfinishedRuns.get(system) instanceof RunResult.TimedOut timedOut
                ? new PeerRate((double) input.countEvents() / timedOut.seconds(), eventdRate, true)
                : new PeerRate(computeRate(system).median(), eventdRate, false);
    }

    private SampleStatistics computeRate(SystemUnderTest system) {
        return computeStatistics(system, run -> input.countEvents() / run.seconds());
    }

    private SampleStatistics computeStatistics(
            SystemUnderTest system, ToDoubleFunction<RunResult.Finished> measurement) {
        return SampleStatistics.of(finishedRuns.getOrDefault(system, List.of()), measurement);
    }
}
