package io.eventd.audit.model;

import io.eventd.audit.operator.RowHeader;
import io.eventd.audit.row.Row;
import io.eventd.audit.scope.AuditCheckpoint;
import io.eventd.audit.scope.EventPosition;
import io.eventd.audit.scope.ReplayedStreamTime;
import io.eventd.audit.trace.RowOutcome;
import io.eventd.audit.trace.RowTracer;
import io.eventd.core.config.SourceConfig;
import io.eventd.core.event.Event;
import io.eventd.core.journal.MetricVersion;
import io.eventd.core.result.RejectedException;
import io.eventd.core.result.RejectionReason;
import java.util.List;
import org.apache.kafka.clients.consumer.ConsumerRecord;

/** Applies the time and rejection rules to each event of one source in one {@link ReadScope}, and records the outcome. */
final class EventClassifier implements RecordClassifier {
    private final SourceConsumers consumers;
    private final ReferenceSource source;
    private final OutcomeCollector outcomes;
    private final DuplicateResolver.EventSink dedupeSink;
    private final long retentionBound;
    private final List<String> allMetricNames;
    private final boolean rejectsLateEvents;
    private final long outOfOrderMillis;
    private final long dedupeExpiryTime;
    private final long dedupeRetentionMillis;
    private final long latenessHorizonMillis;

    /** @param retentionBound events at or before this time may have been deleted */
    EventClassifier(
            ReadScope scope,
            SourceConfig config,
            SourceConsumers consumers,
            ReferenceSource source,
            OutcomeCollector outcomes,
            DuplicateResolver.EventSink dedupeSink,
            long retentionBound) {
        long withinMillis = config.dedupe() == null ? 0 : config.dedupe().withinMillis();
        long maxCurrentLatenessMillis = config.time().latenessMillis();
        long maxLatenessMillis = maxCurrentLatenessMillis;
        long maxLengthMillis = withinMillis;
        for (MetricVersion version : scope.versions()) {
            if (version.input().readsFrom(config)) {
                long latenessMillis = version.metric().latenessMillis();
                maxCurrentLatenessMillis =
                        Math.max(maxCurrentLatenessMillis, version.isDraining() ? 0 : latenessMillis);
                maxLatenessMillis = Math.max(maxLatenessMillis, latenessMillis);
                maxLengthMillis =
                        Math.max(maxLengthMillis, version.metric().window().getMaxLengthMillis());
            }
        }
        this.source = source;
        this.consumers = consumers;
        this.outcomes = outcomes;
        this.dedupeSink = dedupeSink;
        this.retentionBound = retentionBound;
        this.allMetricNames = scope.listMetricNames(config);
        this.rejectsLateEvents = scope.rejectsLateEvents();
        this.outOfOrderMillis = config.time().outOfOrderMillis();
        this.dedupeExpiryTime = scope.epoch().getDedupeExpiryTime(config);
        this.dedupeRetentionMillis = withinMillis + config.time().outOfOrderMillis() + maxCurrentLatenessMillis;
        this.latenessHorizonMillis = config.time().outOfOrderMillis() + maxLatenessMillis + maxLengthMillis;
    }

    @Override
    public void accept(
            AuditCheckpoint.AuditedPartition audited, ConsumerRecord<byte[], byte[]> record, boolean schemaWasUnknown) {
        if (schemaWasUnknown
                || (record.offset() < audited.position().currentRulesOffset() && source.needsCurrentFraming(record))) {
            outcomes.countEvent();
            recordUnreadable(
                    new EventPosition(audited.index(), record.offset(), 0),
                    record.timestamp(),
                    schemaWasUnknown ? RejectionReason.UNKNOWN_SCHEMA : RejectionReason.MALFORMED);
            return;
        }
        Event event = source.loadRecord(record);
        do {
            acceptEvent(
                    new EventPosition(audited.index(), record.offset(), event.eventIndex), event, audited.streamTime());
        } while (event.advanceToNextEvent());
    }

    private void acceptEvent(EventPosition position, Event event, ReplayedStreamTime streamTime) {
        outcomes.countEvent();
        long previousStreamTime = streamTime.getTimeBefore(event.offset);
        Row row;
        try {
            row = source.decodeEvent();
        } catch (RejectedException e) {
            recordUnreadable(position, event.timestamp, e.reason());
            return;
        }
        if (row == null) {
            outcomes.recordSkipped();
        } else if (!streamTime.tryAdvance(event.offset, event.timestamp, event.eventTime, latenessHorizonMillis)) {
            recordRejected(position, row, event.eventTime, RejectionReason.FUTURE);
        } else if (event.eventTime <= retentionBound) {
            outcomes.recordUnknown(position, event.eventTime);
            consumers
                    .findTracer()
                    .ifPresent(tracer -> tracer.recordEvent(
                            event.eventTime, position, row, RowOutcome.UNDETERMINED, "earlier input is deleted"));
        } else {
            // An event that resets a provisional stream time is compared with the new one.
            recordEvent(position, row, event.eventTime, Math.min(previousStreamTime, streamTime.time()));
        }
    }

    private void recordEvent(EventPosition position, Row row, long eventTime, long streamTime) {
        String id;
        try {
            id = source.computeDedupeId(row);
        } catch (RejectedException e) {
            recordRejected(position, row, eventTime, e.reason());
            return;
        }
        long watermark = rejectsLateEvents ? streamTime - outOfOrderMillis : RowHeader.NEVER_LATE;
        if (id == null) {
            outcomes.recordProcessed(consumers.classifyEvent(position, row, eventTime, watermark));
        } else if (rejectsLateEvents && eventTime <= Math.max(dedupeExpiryTime, streamTime - dedupeRetentionMillis)) {
            recordRejected(position, row, eventTime, RejectionReason.LATE);
        } else {
            dedupeSink.addEvent(id, consumers.classifyEvent(position, row, eventTime, watermark));
        }
    }

    private void recordRejected(EventPosition position, Row row, long time, RejectionReason reason) {
        outcomes.recordRejected(position, time, reason, allMetricNames);
        consumers
                .findTracer()
                .ifPresent(tracer -> tracer.recordEvent(time, position, row, RowOutcome.REJECTED, reason.label()));
    }

    private void recordUnreadable(EventPosition position, long timestamp, RejectionReason reason) {
        outcomes.recordRejected(position, timestamp, reason, allMetricNames);
        consumers.findTracer().ifPresent(RowTracer::recordUnreadable);
    }
}
