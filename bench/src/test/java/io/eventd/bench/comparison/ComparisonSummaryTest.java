package io.eventd.bench.comparison;

import static io.eventd.bench.comparison.SystemUnderTest.DATASTREAM_HEAP;
import static io.eventd.bench.comparison.SystemUnderTest.EVENTD;
import static io.eventd.bench.comparison.SystemUnderTest.SQL_HEAP;
import static org.assertj.core.api.Assertions.assertThat;

import io.eventd.bench.workload.Workload;
import java.util.OptionalLong;
import org.junit.jupiter.api.Test;

class ComparisonSummaryTest {
    private final ComparisonSummary summary = new ComparisonSummary();

    @Test
    void comparesMediansWithFastestPeerAndWithFlinkSql() {
        ComparisonReport defaultReport = addReport(Workload.DEFAULT);
        addRuns(defaultReport, EVENTD, 5, 1, 0.5);
        addRuns(defaultReport, SQL_HEAP, 8);
        addRuns(defaultReport, DATASTREAM_HEAP, 4);
        ComparisonReport nexmarkReport = addReport(Workload.NEXMARK_Q5);
        addRuns(nexmarkReport, EVENTD, 1);
        addRuns(nexmarkReport, SQL_HEAP, 2);

        assertThat(summary.toMarkdown())
                .contains(
                        "| `default` | 1,000 | 125 | 250 | 4x | 8x |",
                        "| `nexmark-q5` | 920 | 460 |  | 2x | 2x |",
                        "over Flink SQL is 4");
        assertThat(summary.toSvg()).contains(">default<", ">4x<", ">nexmark-q5<", ">2x<");
    }

    @Test
    void reportsTimeoutAsBoundAndExcludesFailureFromMean() {
        ComparisonReport timedOutReport = addReport(Workload.DEFAULT);
        addRuns(timedOutReport, EVENTD, 1);
        timedOutReport.add(SQL_HEAP, new RunResult.TimedOut(4), 1);
        ComparisonReport failedReport = addReport(Workload.CSV);
        addRuns(failedReport, EVENTD, 1);
        failedReport.add(SQL_HEAP, new RunResult.Failed("a result is missing"), 1);

        assertThat(summary.toMarkdown())
                .contains(
                        "| `default` | 1,000 | under 250 | over 4x | over 4x |",
                        "| `csv` | 1,000 | **failed** |  |  |",
                        "over Flink SQL is over 4",
                        "on 1 of 2 workloads");
        assertThat(summary.hasNoFailures()).isFalse();
    }

    private ComparisonReport addReport(Workload workload) {
        ComparisonReport report = new ComparisonReport(workload, workload.createDataset(1000, 1000));
        summary.add(report);
        return report;
    }

    private static void addRuns(ComparisonReport report, SystemUnderTest system, double... durationsSeconds) {
        for (double seconds : durationsSeconds) {
            report.add(system, new RunResult.Finished(seconds, seconds, 0, OptionalLong.of(0)), 1);
        }
    }
}
