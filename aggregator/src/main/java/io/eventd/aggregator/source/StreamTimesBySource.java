package io.eventd.aggregator.source;

import java.io.Serializable;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** A {@link StreamTimeSummary} for each source, by its index in the plan. */
record StreamTimesBySource(Map<Integer, StreamTimeSummary> summaries) implements Serializable {
    static final StreamTimesBySource EMPTY = new StreamTimesBySource(Map.of());

    StreamTimesBySource merge(StreamTimesBySource other) {
        Map<Integer, StreamTimeSummary> merged = new HashMap<>(summaries);
        other.summaries.forEach((sourceIndex, summary) -> merged.merge(sourceIndex, summary, StreamTimeSummary::merge));
        return new StreamTimesBySource(merged);
    }

    StreamTimeSummary summarize(List<Integer> sourceIndexes) {
        return sourceIndexes.stream()
                .map(sourceIndex -> summaries.getOrDefault(sourceIndex, StreamTimeSummary.EMPTY))
                .reduce(StreamTimeSummary.EMPTY, StreamTimeSummary::merge);
    }
}
