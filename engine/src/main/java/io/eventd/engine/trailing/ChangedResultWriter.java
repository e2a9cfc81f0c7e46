package io.eventd.engine.trailing;

import io.eventd.core.bytes.ByteHash;
import io.eventd.core.bytes.ByteWriter;
import io.eventd.core.config.NamedExpression;
import io.eventd.core.metric.CompiledMetric;
import io.eventd.core.value.Value;
import io.eventd.core.value.ValueText;
import io.eventd.engine.emit.GroupPayloadWriter;
import io.eventd.engine.metric.GroupTable;
import io.eventd.engine.metric.MetricContext;
import io.eventd.engine.output.ResultWriter;
import java.util.Comparator;
import java.util.List;
import java.util.stream.IntStream;

/**
 * Writes a group's result only if it differs from the published one, of which the state has a 64-bit digest. The digest
 * covers the generation, so a rollback writes every result again.
 */
final class ChangedResultWriter {
    static final long UNPUBLISHED = 0;

    private final CompiledMetric metric;
    private final int generation;

    /** Sorted by the values' names, because an upgrade that reorders the values keeps the stored digests. */
    private final int[] valueIndexes;

    private final ResultWriter writer;
    private final GroupPayloadWriter payloadWriter;
    private final ByteWriter digestInput = new ByteWriter();

    ChangedResultWriter(MetricContext context, ResultWriter writer) {
        this.writer = writer;
        metric = context.compiled();
        generation = context.metricVersion().generation();
        List<NamedExpression> values = context.metric().values();
        valueIndexes = IntStream.range(0, values.size())
                .boxed()
                .sorted(Comparator.comparing(index -> values.get(index).name()))
                .mapToInt(Integer::intValue)
                .toArray();
        payloadWriter = new GroupPayloadWriter(metric);
    }

    void setTime(long time) {
        writer.setTrailingTime(time);
    }

    /** Returns the digest of the result that is published afterwards. */
    long writeIfChanged(int keyGroup, GroupTable groups, int groupIndex, long publishedDigest) {
        long digest = groups.evaluateGroup(groupIndex) ? computeDigest() : UNPUBLISHED;
        if (digest == publishedDigest) {
            return digest;
        }
        long eventCount = groups.getEventCount(groupIndex);
        if (digest == UNPUBLISHED) {
            writer.writeRetraction(keyGroup, groups.getGroupKey(groupIndex), eventCount);
        } else {
            writer.writeResult(keyGroup, groups.getGroupKey(groupIndex), eventCount, payloadWriter);
        }
        return digest;
    }

    private long computeDigest() {
        digestInput.clear().writeUnsigned(generation);
        for (int index : valueIndexes) {
            Value value = metric.getValue(index);
            ValueText.write(value, digestInput);
            // The offset separates the values, and the flag distinguishes the text "7" from the number.
            digestInput.writeUnsigned(2L * digestInput.size() + (value.kind() == Value.Kind.TEXT ? 1 : 0));
        }
        long digest = ByteHash.of(digestInput.array(), 0, digestInput.size());
        return digest == UNPUBLISHED ? 1 : digest;
    }
}
