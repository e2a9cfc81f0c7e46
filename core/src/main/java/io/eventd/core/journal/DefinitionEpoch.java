package io.eventd.core.journal;

import io.eventd.core.config.Metric;
import io.eventd.core.config.Pipeline;
import io.eventd.core.config.SourceConfig;
import io.eventd.core.config.StreamConfig;
import io.eventd.core.config.WindowSpec;
import io.eventd.core.window.WindowAssigner;
import java.io.Serializable;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * A range of checkpoints during which the pipeline's sources, streams and metrics do not change.
 *
 * @param restoredCheckpointId the checkpoint that its state was restored from, or 0
 * @param startPositions the input offsets of that checkpoint, or those that {@code source.start} selected; the records from there on belong to this epoch
 * @param sources without their registry settings; see {@link #withRegistriesOf}
 * @param dedupeExpiryTimes by source name, for every source: {@code dedupe} rejects events at or before this time, even if its retention has since
 *     increased
 * @param metricVersions the metrics of the pipeline file, and in an epoch of eventd 0.1 the earlier versions that are draining
 * @param retractionRules select the earlier results that its first transaction retracts
 */
public record DefinitionEpoch(
        long restoredCheckpointId,
        long firstCheckpointId,
        List<CheckpointProgress.PartitionPosition> startPositions,
        List<SourceConfig> sources,
        List<StreamConfig> streams,
        Map<String, Long> dedupeExpiryTimes,
        List<MetricVersion> metricVersions,
        List<RetractionRule> retractionRules,
        OperatorMetadata operators)
        implements Serializable {

    /** Returns the epoch of a job that starts without state. */
    public static DefinitionEpoch createWithoutState(
            long firstCheckpointId,
            List<CheckpointProgress.PartitionPosition> startPositions,
            Pipeline pipeline,
            List<MetricVersion> metricVersions,
            List<RetractionRule> retractionRules) {
        Map<String, Long> dedupeExpiryTimes = new TreeMap<>();
        pipeline.sources().forEach(source -> dedupeExpiryTimes.put(source.name(), CheckpointProgress.MIN_TIME));
        return new DefinitionEpoch(
                0,
                firstCheckpointId,
                startPositions,
                pipeline.sourcesWithoutRegistries(),
                pipeline.streams(),
                dedupeExpiryTimes,
                metricVersions,
                retractionRules,
                OperatorMetadata.EMPTY);
    }

    public DefinitionEpoch withOperators(OperatorMetadata newOperators) {
        return new DefinitionEpoch(
                restoredCheckpointId,
                firstCheckpointId,
                startPositions,
                sources,
                streams,
                dedupeExpiryTimes,
                metricVersions,
                retractionRules,
                newOperators);
    }

    /** Returns true if it supersedes output that was committed after the restored checkpoint. */
    public boolean discardsCommittedOutput() {
        return firstCheckpointId != restoredCheckpointId + 1;
    }

    /** Returns true if it continues from a savepoint, and discards the output that was committed after that. */
    public boolean isRollback() {
        return restoredCheckpointId > 0 && discardsCommittedOutput();
    }

    /** Returns true if the pipeline has exactly this epoch's sources, streams and current metrics. */
    public boolean matchesPipeline(Pipeline pipeline) {
        return applyTo(pipeline).equals(pipeline);
    }

    /** Returns true if a job of {@code pipeline} can run this epoch, which it cannot if eventd 0.1 left a draining version. */
    public boolean canResumeWith(Pipeline pipeline) {
        return matchesPipeline(pipeline) && metricVersions.stream().noneMatch(MetricVersion::isDraining);
    }

    /** Returns the pipeline with its sources, streams and metrics replaced by this epoch's current ones. */
    public Pipeline applyTo(Pipeline pipeline) {
        return new Pipeline(
                pipeline.name(),
                pipeline.kafka(),
                pipeline.redis(),
                pipeline.flink(),
                withRegistriesOf(pipeline).sources,
                streams,
                currentMetricVersions().stream().map(MetricVersion::metric).toList(),
                pipeline.targets());
    }

    /** Returns a copy that can decode records: each source has the registry settings of its topics in the pipeline. */
    public DefinitionEpoch withRegistriesOf(Pipeline pipeline) {
        List<SourceConfig> connectedSources = sources.stream()
                .map(source -> pipeline.sources().stream()
                        .filter(configured -> configured.readsAnyOf(source.topics()))
                        .flatMap(configured -> configured.findRegistry().stream())
                        .findFirst()
                        .map(source::withRegistry)
                        .orElse(source))
                .toList();
        return new DefinitionEpoch(
                restoredCheckpointId,
                firstCheckpointId,
                startPositions,
                connectedSources,
                streams,
                dedupeExpiryTimes,
                metricVersions,
                retractionRules,
                operators);
    }

    /** Returns the versions that are not draining. */
    public List<MetricVersion> currentMetricVersions() {
        return metricVersions.stream().filter(version -> !version.isDraining()).toList();
    }

    public Optional<MetricVersion> findCurrentVersion(String metricName) {
        return currentMetricVersions().stream()
                .filter(version -> version.metric().name().equals(metricName))
                .findFirst();
    }

    /** Returns the backfills of the metric versions, complete or not, in the order of their ids. */
    public List<Backfill> listBackfills() {
        return metricVersions.stream()
                .flatMap(version -> Stream.ofNullable(version.backfill()))
                .distinct()
                .sorted(Comparator.comparingLong(Backfill::id))
                .toList();
    }

    /** Returns the backfill that begins with this epoch. */
    public Optional<Backfill> findNewBackfill() {
        return listBackfills().stream()
                .filter(backfill -> backfill.id() == firstCheckpointId)
                .findFirst();
    }

    /** Returns the versions that {@code backfill} feeds. */
    public List<MetricVersion> listMetricVersions(Backfill backfill) {
        return metricVersions.stream()
                .filter(version -> backfill.equals(version.backfill()))
                .toList();
    }

    public Set<String> findTrailingMetricNames() {
        return metricVersions.stream()
                .map(MetricVersion::metric)
                .filter(metric -> metric.window() instanceof WindowSpec.Trailing)
                .map(Metric::name)
                .collect(Collectors.toSet());
    }

    /** Returns the least window start of each metric whose earlier windows may lack events, by metric name. */
    public Map<String, Long> findFirstWindowStarts() {
        Map<String, Long> starts = new TreeMap<>();
        for (MetricVersion version : metricVersions) {
            WindowSpec window = version.metric().window();
            long cutoverTime = version.cutoverTime();
            long start = cutoverTime == CheckpointProgress.MIN_TIME
                    ? cutoverTime
                    : switch (window) {
                        case WindowSpec.Fixed fixed -> findNextWindowStart(fixed, cutoverTime);
                        case WindowSpec.Calendar calendar -> findNextWindowStart(calendar, cutoverTime);
                        case WindowSpec.Session session -> cutoverTime + session.gapMillis();
                        case WindowSpec.Trailing trailing -> cutoverTime + 1;
                        case WindowSpec.Total total -> CheckpointProgress.MIN_TIME;
                    };
            // The windows before the scope of a backfill keep their earlier results.
            boolean lacksEvents = start >= version.backfillScope().minWindowEnd();
            starts.merge(version.metric().name(), lacksEvents ? start : CheckpointProgress.MIN_TIME, Math::min);
        }
        starts.values().removeIf(start -> start == CheckpointProgress.MIN_TIME);
        return starts;
    }

    private static long findNextWindowStart(WindowSpec window, long time) {
        WindowAssigner assigner = WindowAssigner.of(window);
        return assigner.getWindowStart(assigner.findLastWindowIndex(time) + 1);
    }

    public long getDedupeExpiryTime(SourceConfig source) {
        return Objects.requireNonNull(dedupeExpiryTimes.get(source.name()), source.name());
    }

    /** Returns how far behind the stream time {@code dedupe} retains event ids. */
    public long getDedupeRetentionMillis(SourceConfig source) {
        long withinMillis = source.dedupe() == null ? 0 : source.dedupe().withinMillis();
        long maxLatenessMillis = currentMetricVersions().stream()
                .filter(version -> version.input().readsFrom(source))
                .mapToLong(version -> version.metric().latenessMillis())
                .reduce(source.time().latenessMillis(), Math::max);
        return withinMillis + source.time().outOfOrderMillis() + maxLatenessMillis;
    }
}
