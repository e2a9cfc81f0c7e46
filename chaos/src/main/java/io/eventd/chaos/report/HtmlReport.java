package io.eventd.chaos.report;

import com.github.mustachejava.DefaultMustacheFactory;
import java.io.StringWriter;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/** Renders a result as a self-contained page without scripts. The template escapes all text. */
public final class HtmlReport {
    private HtmlReport() {}

    public static String render(ChaosResult result) {
        TimelineChart timeline = new TimelineChart(result.samples());
        List<Map<String, Object>> faultRows = IntStream.range(
                        0, result.injectedFaults().size())
                .mapToObj(index ->
                        createFaultRow(index + 1, result.injectedFaults().get(index), timeline))
                .toList();
        Map<String, Object> model = Map.of(
                "pipeline", result.pipelineName(),
                "seed", result.seed(),
                "passed", result.passed(),
                "status", result.formatStatus(),
                "summaryLines", result.formatSummaryLines(),
                "faults", faultRows,
                "violations",
                        result.violations().stream()
                                .map(each -> timeline.formatPosition(each.atMillis()))
                                .toList(),
                "ticks", timeline.createTicks(),
                "charts", List.of(timeline.createLagChart(), timeline.createWriteRateChart()));
        return new DefaultMustacheFactory()
                .compile("io/eventd/chaos/report/report.html")
                .execute(new StringWriter(), model)
                .toString();
    }

    private static Map<String, Object> createFaultRow(int number, InjectedFault fault, TimelineChart timeline) {
        return Map.of(
                "number", number,
                "name", fault.name(),
                "at", timeline.formatElapsedTime(fault.atMillis()),
                "x", timeline.formatPosition(fault.atMillis()),
                "width", timeline.formatWidth(fault.caughtUpMillis()),
                "newValue", fault.formatNewValueDelay(),
                "caughtUp", InjectedFault.formatSeconds(fault.caughtUpMillis()),
                "failovers", fault.failoverCount(),
                "evidence", fault.evidence());
    }
}
