package io.eventd.cli.batch;

import io.eventd.cli.inspect.EventCountersFormatter;
import io.eventd.cli.inspect.RejectionSummary;
import io.eventd.cli.terminal.DisplayFormats;
import io.eventd.core.config.Pipeline;
import io.eventd.core.config.SourceConfig;
import io.eventd.core.config.WindowSpec;
import io.eventd.core.journal.EventCounters;
import io.eventd.core.plan.PipelinePlan;
import io.eventd.core.plan.SourceNode;
import io.eventd.engine.InputMode;
import io.eventd.formats.MissingFieldDetector;
import java.util.ArrayList;
import java.util.List;

/** The outcomes of a run's events. */
public record RunSummary(
        Pipeline pipeline,
        InputMode mode,
        List<String> loadedTopics,
        EventCounters counters,
        RejectionSummary rejections,
        List<MissingFieldDetector.MissingField> missingFields) {
    public boolean isEveryEventRejected() {
        return counters.deadLetters() > 0
                && counters.deadLetters() == counters.recordsRead() - counters.skipped()
                && counters.partlyCounted() == 0;
    }

    public List<String> formatLines(long resultCount) {
        List<String> lines = new ArrayList<>(rejections.formatLines());
        lines.add(formatCounts(resultCount));
        if (mode == InputMode.FILES) {
            lines.add("A stream would have found " + DisplayFormats.formatNumber(counters.lateInStream()) + " late"
                    + (counters.lateInStream() == 0
                            ? "."
                            : "; --as-stream shows which, and a greater lateness accepts them."));
        }
        lines.addAll(formatWarnings());
        return lines;
    }

    public String formatCounts(long resultCount) {
        return DisplayFormats.formatCount(resultCount, "result") + " from "
                + EventCountersFormatter.formatCounters(counters);
    }

    public List<String> formatWarnings() {
        List<String> lines = new ArrayList<>();
        missingFields.forEach(
                field -> lines.add("Warning: " + DisplayFormats.escapeControlCharacters(field.formatMessage())));
        for (SourceConfig source : pipeline.sources()) {
            if (!source.readsAnyOf(loadedTopics)) {
                lines.add("Warning: no file is named after a topic of " + source.settingPath()
                        + ", so it had no events.");
            } else if (source.time().field() == null && (source.table() == null || hasWindowedMetric(source))) {
                lines.add("Warning: " + source.settingPath()
                        + ".time.field is not set, so each event has the time at which it was loaded.");
            }
        }
        if (isEveryEventRejected()) {
            lines.add("Every event was rejected.");
        }
        return lines;
    }

    private boolean hasWindowedMetric(SourceConfig source) {
        return PipelinePlan.of(pipeline).metrics().stream()
                .anyMatch(node -> !(node.metric().window() instanceof WindowSpec.Total)
                        && node.input().rowSources().contains(new SourceNode(source)));
    }
}
