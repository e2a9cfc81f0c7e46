package io.eventd.cli.inspect;

import io.eventd.audit.aggregate.JsonPayloads;
import io.eventd.audit.explain.ExplainedEvent;
import io.eventd.audit.explain.Explanation;
import io.eventd.audit.report.CheckResult;
import io.eventd.audit.report.UnverifiableReason;
import io.eventd.audit.trace.RowOutcome;
import io.eventd.core.result.MetricRecord;
import java.nio.charset.StandardCharsets;
import java.util.function.Consumer;
import tools.jackson.databind.node.ObjectNode;

/** Prints an explanation as JSON Lines. */
public record JsonExplanationPrinter(String metricName, Consumer<String> out) implements ExplanationPrinter {
    @Override
    public void printEvent(ExplainedEvent event) {
        ObjectNode line = JsonPayloads.NODES
                .objectNode()
                .put("outcome", event.outcome().label())
                .put("reason", event.reason().isEmpty() ? null : event.reason())
                .put("topic", event.partition().topic())
                .put("partition", event.partition().partition())
                .put("offset", event.offset())
                .put("eventIndex", event.eventIndex())
                .put("time", event.time())
                .set("fields", event.fields());
        out.accept(JsonPayloads.format(line));
    }

    @Override
    public void printSummary(Explanation explanation, long limit) {
        Explanation.TimeRange range = explanation.range();
        MetricRecord published = explanation.published();
        String recomputed = explanation.recomputedPayload();
        ObjectNode line = JsonPayloads.NODES
                .objectNode()
                .put("metric", metricName)
                .put("group", explanation.group())
                .put("from", range.start() == Long.MIN_VALUE ? null : Long.valueOf(range.start()))
                .put("to", range.end() == Long.MAX_VALUE ? null : Long.valueOf(range.end()))
                .put("checkpoint", explanation.checkpointId())
                .set(
                        "published",
                        published == null
                                ? null
                                : JsonPayloads.parse(new String(published.toJson(), StandardCharsets.UTF_8)))
                .set("recomputed", recomputed == null ? null : JsonPayloads.parse(recomputed));
        switch (explanation.comparison()) {
            case CheckResult.Match _ -> line.put("agrees", true);
            case CheckResult.Mismatch mismatch -> line.put("agrees", false).put("detail", mismatch.detail());
            case CheckResult.Unverifiable(UnverifiableReason reason) ->
                line.putNull("agrees").put("detail", reason.description());
        }
        ObjectNode counts = line.putObject("counts");
        ObjectNode omitted = line.putObject("omitted");
        for (RowOutcome outcome : RowOutcome.values()) {
            counts.put(outcome.label(), explanation.getEventCount(outcome));
            omitted.put(outcome.label(), explanation.countEventsBeyond(limit, outcome));
        }
        line.put("unassigned", explanation.unassignedCount()).put("inputDeleted", explanation.inputDeleted());
        out.accept(JsonPayloads.format(line));
    }
}
