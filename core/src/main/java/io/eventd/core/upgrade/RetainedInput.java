package io.eventd.core.upgrade;

import io.eventd.core.config.WindowSpec;
import io.eventd.core.journal.Backfill;
import io.eventd.core.journal.OffsetRange;
import io.eventd.core.plan.LookupNode;
import io.eventd.core.plan.MetricNode;
import io.eventd.core.plan.SourceNode;
import io.eventd.core.plan.StreamNode;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

/**
 * The input that a backfill can read.
 *
 * @param ranges one for each partition, from its first retained record to its cutover offset
 * @param cutoverTimes by topic, an upper bound on the times of the events before those ranges; a complete topic has none
 * @param truncatedTopics those that have lost records which the pipeline had read or was going to read
 * @param compactedTopics those from which compaction may have removed records of any time
 * @param repairsEndOffset the end offset of the repairs topic
 */
public record RetainedInput(
        List<OffsetRange> ranges,
        Map<String, Long> cutoverTimes,
        Set<String> truncatedTopics,
        Set<String> compactedTopics,
        long repairsEndOffset) {

    public static RetainedInput ofCompleteLogs(List<OffsetRange> ranges) {
        return new RetainedInput(ranges, Map.of(), Set.of(), Set.of(), 0);
    }

    /** Returns all the input that {@code snapshot} has read. */
    static RetainedInput ofCompleteLogs(SnapshotMetadata snapshot) {
        List<OffsetRange> ranges = snapshot.listReadPositions().stream()
                .map(position -> new OffsetRange(
                        position.topic(), position.partition(), position.startOffset(), position.nextOffset()))
                .toList();
        return new RetainedInput(ranges, snapshot.definitions().minCutoverTimes(), Set.of(), Set.of(), 0);
    }

    List<OffsetRange> selectRanges(Collection<String> topics) {
        return ranges.stream()
                .filter(range -> topics.contains(range.topic()))
                .sorted(Comparator.comparing(OffsetRange::topic).thenComparingInt(OffsetRange::partition))
                .toList();
    }

    /** Lists the truncated topics whose old records matter to every result of a metric: those of a total or a table. */
    List<String> listTruncatedTopics(MetricNode node) {
        return node.input().sources().stream()
                .filter(source -> source.isTable() || node.metric().window() instanceof WindowSpec.Total)
                .flatMap(source -> source.topics().stream())
                .filter(truncatedTopics::contains)
                .toList();
    }

    /** Lists the compacted topics whose removed records matter to a metric. The current rows of a table survive compaction. */
    List<String> listCompactedTopics(MetricNode node) {
        return streamHistorySources(node.input())
                .distinct()
                .flatMap(source -> source.topics().stream())
                .filter(compactedTopics::contains)
                .toList();
    }

    /** Returns the sources of which {@code node} reads every record: those of events, and the tables of lookups. */
    private static Stream<SourceNode> streamHistorySources(StreamNode node) {
        return switch (node) {
            case SourceNode source -> source.isTable() ? Stream.empty() : Stream.of(source);
            case LookupNode lookup ->
                Stream.concat(streamHistorySources(lookup.input()), lookup.table().sources().stream());
            default -> node.inputs().stream().flatMap(RetainedInput::streamHistorySources);
        };
    }

    /** Returns true if {@code topic} still has every record that {@code backfill} has read or is going to read. */
    boolean retainsInputOf(Backfill backfill, String topic) {
        return selectRanges(List.of(topic)).stream()
                .allMatch(range -> backfill.ranges().stream()
                        .anyMatch(earlier -> earlier.topic().equals(topic)
                                && earlier.partition() == range.partition()
                                && earlier.startOffset() >= range.startOffset()));
    }
}
