package io.eventd.bench.comparison;

import io.eventd.bench.report.BarChart;
import io.eventd.bench.report.MarkdownTable;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** One table and one chart of all the workloads that have run. */
public final class ComparisonSummary {
    private final List<ComparisonReport> reports = new ArrayList<>();

    public void add(ComparisonReport report) {
        reports.add(report);
        reports.sort(Comparator.comparing(ComparisonReport::workload));
    }

    public boolean hasNoFailures() {
        return reports.stream().allMatch(ComparisonReport::hasNoFailures);
    }

    public String toMarkdown() {
        List<SystemUnderTest> systems = Arrays.stream(SystemUnderTest.values())
                .filter(system -> reports.stream().anyMatch(report -> report.hasRun(system)))
                .toList();
        MarkdownTable table = new MarkdownTable(Stream.of(
                        Stream.of("Workload"),
                        systems.stream().map(SystemUnderTest::title),
                        Stream.of("Speed-up over the fastest peer", "Over Flink SQL"))
                .flatMap(headings -> headings)
                .toArray(String[]::new));
        for (ComparisonReport report : reports) {
            List<String> cells = new ArrayList<>(List.of("`" + report.workload() + "`"));
            systems.forEach(system -> cells.add(formatRate(report, system)));
            cells.add(formatSpeedup(report.findFastestPeer(SystemUnderTest::isBaseline)));
            cells.add(formatSpeedup(report.findFastestPeer(SystemUnderTest::isFlinkSql)));
            table.addRow(cells.toArray());
        }
        return "### Summary\n\nThe rates are medians, in events a second.\n\n" + table + describeGeometricMean();
    }

    public String toSvg() {
        List<BarChart.Bar> bars = reports.stream()
                .flatMap(report -> report
                        .findFastestPeer(SystemUnderTest::isBaseline)
                        .map(peer -> new BarChart.Bar(
                                report.workload().toString(), peer.computeSpeedup(), peer.formatSpeedup()))
                        .stream())
                .toList();
        return BarChart.renderSvg("eventd's speed-up over the fastest peer, from Kafka to committed Kafka", bars);
    }

    private String describeGeometricMean() {
        List<PeerRate> rates = reports.stream()
                .flatMap(report -> report.findFastestPeer(SystemUnderTest::isFlinkSql).stream())
                .toList();
        if (rates.isEmpty()) {
            return "";
        }
        double logSum = rates.stream()
                .mapToDouble(rate -> Math.log(rate.computeSpeedup()))
                .sum();
        return "\nThe geometric mean of the speed-up over Flink SQL is %s, on %d of %d workloads.\n"
                .formatted(
                        PeerRate.formatSpeedup(
                                Math.exp(logSum / rates.size()), rates.stream().anyMatch(PeerRate::timedOut)),
                        rates.size(),
                        reports.size());
    }

    private static String formatRate(ComparisonReport report, SystemUnderTest system) {
        return report.hasFailed(system)
                ? "**failed**"
                : report.findRate(system).map(PeerRate::formatRate).orElse("");
    }

    private static String formatSpeedup(Optional<PeerRate> peer) {
        return peer.map(PeerRate::formatSpeedup).orElse("");
    }
}
