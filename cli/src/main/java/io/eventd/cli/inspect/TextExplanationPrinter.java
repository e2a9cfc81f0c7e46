package io.eventd.cli.inspect;

import io.eventd.audit.aggregate.JsonPayloads;
import io.eventd.audit.explain.ExplainedEvent;
import io.eventd.audit.explain.Explanation;
import io.eventd.audit.report.CheckResult;
import io.eventd.audit.report.UnverifiableReason;
import io.eventd.audit.trace.RowOutcome;
import io.eventd.cli.terminal.DisplayFormats;
import io.eventd.cli.terminal.TableFormatter;
import io.eventd.core.result.MetricRecord;
import java.time.ZoneId;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Prints an explanation as a table of events and a summary. */
public final class TextExplanationPrinter implements ExplanationPrinter {
    private static final int MAX_VALUE_CHARACTERS = 60;

    private final String metricName;
    private final ZoneId zone;
    private final Consumer<String> out;
    private final TableFormatter table;

    public TextExplanationPrinter(String metricName, ZoneId zone, Consumer<String> out) {
        this.metricName = metricName;
        this.zone = zone;
        this.out = out;
        table = new TableFormatter(
                List.of("position", "time (" + DisplayFormats.formatZone(zone) + ")", "outcome", "fields"), out);
    }

    @Override
    public void printEvent(ExplainedEvent event) {
        table.addRow(List.of(
                event.partition().topic() + ":" + event.partition().partition() + ":" + event.offset()
                        + (event.eventIndex() == 0 ? "" : ", event " + event.eventIndex()),
                DisplayFormats.formatTime(event.time(), zone),
                event.outcome().label() + (event.reason().isEmpty() ? "" : ": " + event.reason()),
                event.fields().properties().stream()
                        .map(field -> field.getKey() + "="
                                + DisplayFormats.abbreviate(
                                        JsonPayloads.format(field.getValue()), MAX_VALUE_CHARACTERS))
                        .collect(Collectors.joining(" "))));
    }

    @Override
    public void printSummary(Explanation explanation, long limit) {
        table.flush();
        MetricRecord published = explanation.published();
        printLine("");
        printLine(metricName + ", group " + explanation.group() + formatRange(explanation.range()) + ", at checkpoint "
                + explanation.checkpointId());
        printLine("Published:  " + (published == null ? "nothing" : published.payload()));
        if (explanation.recomputedPayload() != null) {
            printLine("Recomputed: " + explanation.recomputedPayload());
        }
        printLine("Events:     "
                + Stream.of(RowOutcome.values())
                        .filter(outcome -> outcome != RowOutcome.UNDETERMINED || explanation.getEventCount(outcome) > 0)
                        .map(outcome -> formatCount(explanation, outcome, limit))
                        .collect(Collectors.joining(", ")));
        printLine(describeComparison(explanation));
        if (Stream.of(RowOutcome.values()).anyMatch(outcome -> explanation.countEventsBeyond(limit, outcome) > 0)) {
            printLine("At most " + DisplayFormats.formatCount(limit, "event")
                    + " of each outcome are listed; a greater --limit lists more.");
        }
        if (explanation.unassignedCount() > 0) {
            printLine("The group or the time is unknown for "
                    + DisplayFormats.formatCount(explanation.unassignedCount(), "other event")
                    + " that the metric did not count. `eventd dead-letters` lists the rejected ones.");
        }
        if (explanation.inputDeleted()) {
            printLine("Kafka has deleted input that this result may include, so the list may be incomplete.");
        }
    }

    private String formatRange(Explanation.TimeRange range) {
        return (range.start() == Long.MIN_VALUE ? "" : ", from " + DisplayFormats.formatTime(range.start(), zone))
                + (range.end() == Long.MAX_VALUE ? "" : " to " + DisplayFormats.formatTime(range.end(), zone));
    }

    private static String formatCount(Explanation explanation, RowOutcome outcome, long limit) {
        long omittedCount = explanation.countEventsBeyond(limit, outcome);
        return DisplayFormats.formatNumber(explanation.getEventCount(outcome)) + " " + outcome.label()
                + (omittedCount == 0 ? "" : " (" + DisplayFormats.formatNumber(omittedCount) + " not listed)");
    }

    private static String describeComparison(Explanation explanation) {
        return switch (explanation.comparison()) {
            case CheckResult.Match _
            when explanation.published() != null -> "The published result agrees with these events.";
            case CheckResult.Match _ ->
                explanation.getEventCount(RowOutcome.COUNTED) == 0
                        ? "No event is counted, so there is no result."
                        : "No result is due: the window is still open, or `having` excludes it.";
            case CheckResult.Mismatch mismatch ->
                "The published result DIFFERS from these events: " + mismatch.detail();
            case CheckResult.Unverifiable(UnverifiableReason reason) ->
                "The result cannot be verified. It is among the " + reason.description() + ".";
        };
    }

    private void printLine(String line) {
        out.accept(DisplayFormats.escapeControlCharacters(line));
    }
}
