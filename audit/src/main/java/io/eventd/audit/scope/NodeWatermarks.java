package io.eventd.audit.scope;

import static io.eventd.core.journal.CheckpointProgress.MIN_TIME;

import io.eventd.core.config.SourceConfig;
import io.eventd.core.journal.CheckpointProgress;
import io.eventd.core.journal.DefinitionEpoch;
import io.eventd.core.journal.InputProgress;
import io.eventd.core.plan.JoinNode;
import io.eventd.core.plan.KeyedOperatorNode;
import io.eventd.core.plan.LookupNode;
import io.eventd.core.plan.OperatorNode;
import io.eventd.core.plan.PipelinePlan;
import io.eventd.core.plan.SequenceNode;
import io.eventd.core.plan.SourceNode;
import io.eventd.core.plan.StreamNode;
import io.eventd.core.plan.TableNode;
import io.eventd.core.plan.UnionNode;
import java.util.ArrayList;
import java.util.List;
import java.util.function.LongUnaryOperator;
import java.util.function.ToLongFunction;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/**
 * Computes the watermarks of nodes at and downstream of keyed operators from the progress of the sources. A watermark
 * never decreases, so it is between its value under the current settings and its greatest value under those of any epoch.
 */
public final class NodeWatermarks {
    private final List<EpochSettings> settingsByEpoch;

    /** @param idleHorizonMillis how far beyond its last event idle input advances */
    private record EpochSettings(DefinitionEpoch epoch, long idleHorizonMillis) {
        static EpochSettings of(DefinitionEpoch epoch) {
            PipelinePlan plan = PipelinePlan.of(epoch);
            long maxWindowMillis = plan.metrics().stream()
                    .filter(metric -> metric.input().depth() > 0)
                    .mapToLong(metric -> metric.metric().window().getMaxLengthMillis())
                    .reduce(0, Math::max);
            return new EpochSettings(
                    epoch,
                    plan.keyedOperators().stream()
                            .mapToLong(node -> node instanceof JoinNode join ? join.withinMillis() : 0)
                            .reduce(maxWindowMillis, Long::sum));
        }
    }

    NodeWatermarks(List<DefinitionEpoch> epochs) {
        settingsByEpoch = epochs.stream().map(EpochSettings::of).toList();
    }

    /** Returns the watermark of each input of {@code operator}. That of a lookup's table is the time through which it is complete. */
    public List<WatermarkRange> computeInputWatermarks(KeyedOperatorNode operator, List<InputProgress> progress) {
        List<WatermarkRange> watermarks = new ArrayList<>();
        operator.inputs().forEach(input -> watermarks.add(computeRange(progress, at -> at.computeWatermark(input))));
        if (operator instanceof LookupNode lookup) {
            watermarks.set(1, computeCompleteTime(lookup.tableNode().source(), progress));
        }
        return watermarks;
    }

    WatermarkRange computeCompleteTime(SourceNode table, List<InputProgress> progress) {
        return computeRange(progress, at -> at.computeCompleteTime(table));
    }

    /** @param lastWindowEnd maps an event time to the end of the last window that contains it */
    WatermarkRange computeMetricWatermark(
            StreamNode input, List<InputProgress> progress, LongUnaryOperator lastWindowEnd) {
        return computeRange(
                progress, at -> Math.min(at.computeWatermark(input), at.computeIdleLimit(input, lastWindowEnd)));
    }

    private WatermarkRange computeRange(List<InputProgress> progress, ToLongFunction<Barrier> watermark) {
        long[] watermarks = settingsByEpoch.stream()
                .mapToLong(settings -> watermark.applyAsLong(new Barrier(settings, progress)))
                .toArray();
        return new WatermarkRange(
                watermarks[watermarks.length - 1],
                LongStream.of(watermarks).max().orElseThrow());
    }

    private record Barrier(EpochSettings settings, List<InputProgress> progress) {
        long computeWatermark(StreamNode node) {
            return switch (node) {
                case SourceNode source -> computeSourceWatermark(findConfig(source));
                case TableNode table ->
                    selectProgress(findConfig(table.source())).isSnapshotRead()
                            ? computeWatermark(table.source())
                            : MIN_TIME;
                case LookupNode lookup ->
                    Math.min(
                            computeWatermark(lookup.input()),
                            computeCompleteTime(lookup.tableNode().source()));
                case JoinNode join ->
                    Math.min(computeWatermark(join.left()), computeWatermark(join.right()) - join.withinMillis());
                case SequenceNode _, UnionNode _, OperatorNode _ ->
                    node.inputs().stream()
                            .mapToLong(this::computeWatermark)
                            .min()
                            .orElseThrow();
            };
        }

        /** A version may still arrive at the watermark itself. */
        long computeCompleteTime(SourceNode table) {
            SourceConfig config = findConfig(table);
            InputProgress input = selectProgress(config);
            return input.isSnapshotRead()
                    ? Math.max(input.streamTime() - 1, input.getFullyReadTime())
                            - config.time().outOfOrderMillis()
                    : MIN_TIME;
        }

        /** Idle input closes no window after the last one that has events. */
        long computeIdleLimit(StreamNode input, LongUnaryOperator lastWindowEnd) {
            List<SourceConfig> sources =
                    input.rowSources().stream().map(this::findConfig).toList();
            return progress.stream()
                    .filter(group -> sources.stream().anyMatch(source -> source.readsAnyOf(group.topics())))
                    .flatMap(group -> Stream.ofNullable(group.idleAdvance()))
                    .mapToLong(advance -> lastWindowEnd.applyAsLong(advance.maxEventTime()))
                    .reduce(
                            sources.stream()
                                    .mapToLong(this::computeEventWatermark)
                                    .min()
                                    .orElseThrow(),
                            Math::max);
        }

        private long computeSourceWatermark(SourceConfig source) {
            long watermark = Math.max(
                    computeEventWatermark(source), settings.epoch().operators().getFinalTime(source));
            for (InputProgress group : progress) {
                CheckpointProgress.IdleAdvance advance = group.idleAdvance();
                if (advance != null && source.readsAnyOf(group.topics())) {
                    long outOfOrderMillis = settings.epoch().sources().stream()
                            .filter(member -> member.readsAnyOf(group.topics()))
                            .mapToLong(member -> member.time().outOfOrderMillis())
                            .reduce(0, Math::max);
                    watermark = Math.max(
                            watermark,
                            Math.min(
                                    advance.wallClock() - outOfOrderMillis,
                                    advance.maxEventTime() + settings.idleHorizonMillis()));
                }
            }
            return watermark;
        }

        private long computeEventWatermark(SourceConfig source) {
            return selectProgress(source).streamTime() - source.time().outOfOrderMillis();
        }

        private InputProgress selectProgress(SourceConfig source) {
            return InputProgress.select(progress, source.topics());
        }

        private SourceConfig findConfig(SourceNode source) {
            return source.config().findSameSource(settings.epoch().sources()).orElse(source.config());
        }
    }
}
