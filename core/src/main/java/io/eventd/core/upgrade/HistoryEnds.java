package io.eventd.core.upgrade;

import io.eventd.core.config.Pipeline;
import io.eventd.core.config.WindowSpec;
import io.eventd.core.journal.CheckpointProgress;
import io.eventd.core.journal.InputProgress;
import io.eventd.core.journal.MetricVersion;
import io.eventd.core.plan.JoinNode;
import io.eventd.core.plan.LookupNode;
import io.eventd.core.plan.MetricNode;
import io.eventd.core.plan.OperatorNode;
import io.eventd.core.plan.PipelinePlan;
import io.eventd.core.plan.SequenceNode;
import io.eventd.core.plan.SourceNode;
import io.eventd.core.plan.StreamNode;
import io.eventd.core.plan.TableNode;
import io.eventd.core.plan.UnionNode;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Determines {@link BackfillScope#historyEnd} from how far the pipeline had come before a backfill. */
final class HistoryEnds {
    private static final long UNKNOWN = CheckpointProgress.MAX_TIME;

    private final List<InputProgress> inputs;

    private HistoryEnds(List<InputProgress> inputs) {
        this.inputs = inputs;
    }

    /**
     * Returns {@code versions} with the history end of those that the backfill with {@code backfillId} feeds.
     *
     * @param progress the last committed checkpoint, or null to use {@code fallbackInputs}
     */
    static List<MetricVersion> assignHistoryEnds(
            Pipeline pipeline,
            List<MetricVersion> versions,
            long backfillId,
            @Nullable CheckpointProgress progress,
            List<InputProgress> fallbackInputs) {
        HistoryEnds estimator = new HistoryEnds(progress == null ? fallbackInputs : progress.inputs());
        Map<String, Long> historyEnds = new HashMap<>(progress == null ? Map.of() : progress.metricWatermarks());
        for (MetricNode node : PipelinePlan.of(pipeline).metrics()) {
            historyEnds.computeIfAbsent(node.metric().name(), name -> estimator.estimateWatermark(node));
        }
        return versions.stream()
                .map(version -> version.backfill() == null || version.backfill().id() != backfillId
                        ? version
                        : version.withBackfill(
                                version.backfill(),
                                version.backfillScope()
                                        .withHistoryEnd(Objects.requireNonNull(
                                                historyEnds.get(version.metric().name())))))
                .toList();
    }

    /** Returns the watermark that a new metric would have had. It ignores the sources that had not been read. */
    private long estimateWatermark(MetricNode node) {
        WindowSpec window = node.metric().window();
        long watermark = estimateWatermark(
                node.input(),
                window instanceof WindowSpec.Session session ? session.gapMillis() : window.getMaxLengthMillis());
        return watermark == UNKNOWN ? CheckpointProgress.MIN_TIME : watermark;
    }

    /** @param idleHorizonMillis how far beyond its last event idle input advances */
    private long estimateWatermark(StreamNode node, long idleHorizonMillis) {
        return switch (node) {
            case SourceNode source -> estimateSourceWatermark(source, idleHorizonMillis);
            case TableNode table -> estimateWatermark(table.source(), idleHorizonMillis);
            case LookupNode lookup -> estimateWatermark(lookup.input(), idleHorizonMillis);
            case JoinNode join -> {
                long watermark =
                        findMinimum(List.of(join.left(), join.right()), idleHorizonMillis + join.withinMillis());
                yield watermark == UNKNOWN ? UNKNOWN : watermark - join.withinMillis();
            }
            case SequenceNode sequence -> estimateWatermark(sequence.input(), idleHorizonMillis);
            case OperatorNode operator -> estimateWatermark(operator.input(), idleHorizonMillis);
            case UnionNode union -> findMinimum(union.inputs(), idleHorizonMillis);
        };
    }

    private long findMinimum(List<StreamNode> nodes, long idleHorizonMillis) {
        return nodes.stream()
                .mapToLong(node -> estimateWatermark(node, idleHorizonMillis))
                .reduce(UNKNOWN, Math::min);
    }

    private long estimateSourceWatermark(SourceNode source, long idleHorizonMillis) {
        InputProgress input = InputProgress.select(inputs, source.topics());
        long outOfOrderMillis = source.time().outOfOrderMillis();
        long watermark = input.streamTime() - outOfOrderMillis;
        CheckpointProgress.IdleAdvance idle = input.idleAdvance();
        if (idle != null) {
            return Math.max(
                    watermark, Math.min(idle.wallClock() - outOfOrderMillis, idle.maxEventTime() + idleHorizonMillis));
        }
        return input.streamTime() == CheckpointProgress.MIN_TIME ? UNKNOWN : watermark;
    }
}
