package io.eventd.audit.check;

import io.eventd.audit.report.AuditReportBuilder;
import io.eventd.audit.report.Discrepancy.CheckedOutput;
import io.eventd.audit.report.Discrepancy.Kind;
import io.eventd.audit.scope.AuditCheckpoint;
import io.eventd.audit.scope.AuditOptions;
import io.eventd.audit.scope.MetricVersionHistory;
import io.eventd.audit.scope.MetricVersionIndex;
import io.eventd.audit.scope.ResultKey;
import io.eventd.audit.scope.WatermarkBounds;
import io.eventd.audit.sort.ExternalSorter;
import io.eventd.audit.sort.PeekingIterator;
import io.eventd.audit.sort.SpillDirectory;
import io.eventd.core.bytes.ByteWriter;
import io.eventd.core.result.MetricRecord;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.Deque;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.function.Predicate;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JacksonException;

/** Groups the records of the result topics by result, and checks the invariants of every version. */
public final class PublishedResults {
    private static final Comparator<MetricRecord> BY_VERSION = Comparator.comparingInt(MetricRecord::generation)
            .thenComparingLong(
                    record -> record.windowStart() == null ? Objects.requireNonNullElse(record.windowEnd(), 0L) : 0)
            .thenComparingLong(MetricRecord::events)
            .thenComparing(MetricRecord::closed);

    /** The number of versions kept to distinguish a duplicate from an out-of-order version. */
    private static final int MAX_RECENT_VERSIONS = 256;

    private final String totalsTopic;
    private final MetricVersionIndex histories;
    private final List<WatermarkBounds> watermarkBounds;
    private final AuditCheckpoint auditCheckpoint;
    private final AuditOptions options;
    private final AuditReportBuilder reportBuilder;
    private final ResultHeaderCheck headerCheck;
    private final BackfillCheck backfillCheck;
    private final ExternalSorter sorter;
    private final ByteWriter row = new ByteWriter();
    private @Nullable PeekingIterator<ResultVersion> versions;

    /**
     * The retained versions of one result.
     *
     * @param atCheckpoint the greatest version up to the audited checkpoint; null if there is none or an upgrade
     *     retracted it
     * @param trailingVersions the versions of a trailing result whose checkpoint the journal still describes
     */
    public record ResultSummary(
            ResultKey key,
            @Nullable ResultVersion atCheckpoint,
            boolean hasLaterVersions,
            boolean startsWithRetraction,
            List<ResultVersion> trailingVersions) {
        /** Returns empty if the result is unpublished or retracted at the audited checkpoint. */
        public Optional<MetricRecord> findRecord() {
            return Optional.ofNullable(atCheckpoint)
                    .map(ResultVersion::record)
                    .filter(record -> record.payload() != null);
        }

        public static ResultSummary ofUnpublished(ResultKey key) {
            return new ResultSummary(key, null, false, false, List.of());
        }
    }

    public PublishedResults(
            String totalsTopic,
            AuditCheckpoint auditCheckpoint,
            AuditOptions options,
            SpillDirectory spillDirectory,
            AuditReportBuilder reportBuilder) {
        this.totalsTopic = totalsTopic;
        this.histories = auditCheckpoint.histories();
        this.watermarkBounds = histories.all().stream()
                .map(history -> new WatermarkBounds(history, histories))
                .toList();
        this.auditCheckpoint = auditCheckpoint;
        this.options = options;
        this.reportBuilder = reportBuilder;
        this.headerCheck = new ResultHeaderCheck(auditCheckpoint);
        this.backfillCheck = new BackfillCheck(auditCheckpoint);
        this.sorter = spillDirectory.createSorter();
    }

    /** Adds a record of either result topic. Returns its result if that is in the audited range. */
    public Optional<MetricRecord> add(ConsumerRecord<byte[], byte[]> record) {
        if (record.value() == null) {
            return Optional.empty();
        }
        MetricRecord result;
        try {
            result = MetricRecord.parse(record.value());
        } catch (JacksonException e) {
            return reportUnexpectedRecord(record, "it is not a result");
        }

        long start = ResultKey.getWindowStart(result);
        if (!options.containsWindowStart(start)) {
            return Optional.empty();
        }
        OptionalInt ownerIndex = histories.findOwnerIndex(result.metric(), start);
        if (ownerIndex.isEmpty()) {
            return reportUnexpectedRecord(record, "the pipeline has no metric " + result.metric());
        }
        if (ResultKey.isTime(start) == record.topic().equals(totalsTopic)) {
            return reportUnexpectedRecord(record, "a result of " + result.metric() + " belongs in the other topic");
        }
        ResultKey key = new ResultKey(ownerIndex.getAsInt(), result.dimensionValue(), start);
        sorter.add(ResultVersion.write(key, auditCheckpoint.getCheckpointId(record), record, row.clear()));
        return Optional.of(result);
    }

    private Optional<MetricRecord> reportUnexpectedRecord(ConsumerRecord<byte[], byte[]> record, String detail) {
        reportBuilder.recordDiscrepancy(
                CheckedOutput.RESULTS,
                Kind.EXTRA,
                record.topic() + ":" + record.partition() + ":" + record.offset(),
                detail);
        return Optional.empty();
    }

    /**
     * Returns the next result in key order if its key satisfies {@code condition}. No record may be added after the
     * first call.
     */
    public @Nullable ResultSummary readNextIf(Predicate<ResultKey> condition) {
        if (versions == null) {
            versions = new PeekingIterator<>(sorter, ResultVersion::read);
        }
        if (!versions.hasNext(next -> condition.test(next.key()))) {
            return null;
        }
        ResultVersion first = versions.peek();
        Deque<ResultVersion> recent = new ArrayDeque<>();
        ResultVersion greatest = null;
        ResultVersion atCheckpoint = null;
        List<ResultVersion> trailingVersions = new ArrayList<>();
        boolean hasLaterVersions = false;
        while (versions.hasNext(next -> next.key().equals(first.key()))) {
            ResultVersion version = versions.next();
            boolean greater = greatest == null || BY_VERSION.compare(version.record(), greatest.record()) > 0;
            checkOrder(version, recent, greater);
            if (version.checkpoint() > auditCheckpoint.checkpointId()) {
                hasLaterVersions = true;
            } else {
                checkVersion(version, greatest);
                if (version.record().isTrailing()
                        && !version.isUpgradeRetraction()
                        && auditCheckpoint.findProgress(version.checkpoint()).isPresent()) {
                    trailingVersions.add(version);
                }
                atCheckpoint = atCheckpoint == null || BY_VERSION.compare(version.record(), atCheckpoint.record()) > 0
                        ? version
                        : atCheckpoint;
            }
            greatest = greater ? version : greatest;
            recent.addLast(version);
            if (recent.size() > MAX_RECENT_VERSIONS) {
                recent.removeFirst();
            }
        }
        return new ResultSummary(
                first.key(),
                atCheckpoint == null || isRetractedByUpgrade(atCheckpoint) ? null : atCheckpoint,
                hasLaterVersions,
                first.record().payload() == null,
                trailingVersions);
    }

    /** Returns true if an upgrade retracted the result, or skipped that only because it had expired. */
    private boolean isRetractedByUpgrade(ResultVersion version) {
        MetricRecord record = version.record();
        int ownerIndex = version.key().ownerIndex();
        MetricVersionHistory owner =
                histories.hasHistory(ownerIndex) ? histories.all().get(ownerIndex) : null;
        boolean superseded = histories.isSuperseded(version.checkpoint())
                || (owner != null && record.generation() < owner.getFirstGeneration());
        if (record.payload() == null) {
            return superseded || version.isUpgradeRetraction();
        }
        boolean abandoned = owner == null || (!owner.keepsOpenResults() && !record.closed());
        return (superseded || abandoned)
                && record.windowStart() != null
                && histories.expiredBeforeRetraction(record.metric(), version.timestamp());
    }

    private void checkOrder(ResultVersion version, Deque<ResultVersion> recent, boolean greater) {
        ResultVersion previous = recent.peekLast();
        if (previous == null) {
            return;
        }
        boolean partitionChanged = previous.partition() != version.partition();
        if (partitionChanged) {
            reportDiscrepancy(Kind.SCATTERED, version, "is in another partition than " + previous);
        }
        if (greater) {
            return;
        }
        if (recent.stream().anyMatch(other -> BY_VERSION.compare(other.record(), version.record()) == 0)) {
            reportDiscrepancy(Kind.DUPLICATED, version, "was published before");
        } else if (!partitionChanged) {
            reportDiscrepancy(Kind.OUT_OF_ORDER, version, "follows a greater version");
        }
    }

    /** @param previous the greatest earlier version of the same result */
    private void checkVersion(ResultVersion version, @Nullable ResultVersion previous) {
        headerCheck
                .findPolicyError(version)
                .or(() -> headerCheck.findWindowGenerationError(version))
                .ifPresent(detail -> reportDiscrepancy(Kind.WRONG_HEADER, version, detail));
        MetricVersionHistory writer = findWriter(version);
        if (writer == null || histories.isSuperseded(version.checkpoint())) {
            return;
        }
        headerCheck
                .findCorrectionError(version, previous, writer)
                .ifPresent(detail -> reportDiscrepancy(Kind.WRONG_HEADER, version, detail));
        backfillCheck
                .findVersionError(version, previous, writer)
                .ifPresent(error -> reportDiscrepancy(error.kind(), version, error.detail()));
        if (version.isUpgradeRetraction()) {
            return;
        }
        if (version.record().isTrailing()) {
            TrailingTimeCheck.findVersionError(
                            version, previous, writer, auditCheckpoint.findProgress(version.checkpoint()))
                    .ifPresent(detail -> reportDiscrepancy(Kind.WRONG, version, detail));
        } else {
            checkNotClosedEarly(version, writer);
        }
    }

    /** A draining version and its successor may share a generation after a rollback, so the owner has precedence. */
    private @Nullable MetricVersionHistory findWriter(ResultVersion version) {
        int generation = version.record().generation();
        return histories.findByName(version.record().metric()).stream()
                .filter(history -> history.containsGeneration(generation))
                .max(Comparator.comparing(
                        history -> history.index() == version.key().ownerIndex()))
                .orElse(null);
    }

    private void checkNotClosedEarly(ResultVersion version, MetricVersionHistory writer) {
        MetricRecord record = version.record();
        long maxWatermark =
                watermarkBounds.get(writer.index()).getUpperBound(auditCheckpoint.getProgressAt(version.checkpoint()));
        if (record.closed() && record.windowEnd() != null && record.windowEnd() > maxWatermark) {
            reportDiscrepancy(
                    Kind.CLOSED_EARLY,
                    version,
                    "ends at " + record.windowEnd() + ", but the watermark was at most " + maxWatermark);
        }
    }

    private void reportDiscrepancy(Kind kind, ResultVersion version, String detail) {
        reportBuilder.recordDiscrepancy(
                CheckedOutput.RESULTS, kind, version.key().describe(histories), version + " " + detail);
    }
}
