package io.eventd.audit.model;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.eventd.audit.operator.ChangeRecord;
import io.eventd.audit.operator.KeyedRow;
import io.eventd.audit.operator.ProjectedRow;
import io.eventd.audit.operator.ReferenceTable;
import io.eventd.audit.operator.RowHeader;
import io.eventd.audit.operator.RowProjection;
import io.eventd.audit.operator.RowValidity;
import io.eventd.audit.report.UnverifiableReason;
import io.eventd.audit.row.SourceRows;
import io.eventd.audit.scope.AuditCheckpoint;
import io.eventd.audit.scope.EventPosition;
import io.eventd.core.Limits;
import io.eventd.core.bytes.ByteWriter;
import io.eventd.core.config.SourceConfig;
import io.eventd.core.event.Event;
import io.eventd.core.event.TableChange;
import io.eventd.core.journal.CheckpointProgress;
import io.eventd.core.plan.SourceNode;
import io.eventd.core.result.RejectedException;
import io.eventd.core.result.RejectionReason;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.consumer.ConsumerRecord;

/** Passes the changes in a table's records to each instance of the table. None is late, and a rejected record deletes its row. */
final class TableRecordClassifier implements RecordClassifier {
    private final SourceConfig config;
    private final int epochIndex;

    private final OutcomeCollector outcomes;
    private final SourceRows rows;
    private final Map<ReferenceTable, RowProjection> projectionsByTable = new LinkedHashMap<>();
    private final ReferenceSource source;
    private final List<String> metricNames;

    TableRecordClassifier(ReadScope scope, SourceConfig config, OperatorGraph operators, OutcomeCollector outcomes) {
        this.config = config;
        this.epochIndex = scope.epochIndex();
        this.outcomes = outcomes;
        this.rows = new SourceRows(config);
        for (ReferenceTable table : operators.listTables(scope, config)) {
            projectionsByTable.put(table, table.inputs().getFirst().compileProjection(rows, new SourceNode(config)));
        }
        this.source = new ReferenceSource(config, rows, scope.repairs());
        this.metricNames = scope.listMetricNames(config);
    }

    @Override
    public void accept(
            AuditCheckpoint.AuditedPartition audited, ConsumerRecord<byte[], byte[]> record, boolean schemaWasUnknown) {
        Event event = source.loadRecord(record);
        do {
            outcomes.countEvent();
            EventPosition position = new EventPosition(audited.index(), record.offset(), event.eventIndex);
            if (schemaWasUnknown) {
                outcomes.recordRejected(position, record.timestamp(), RejectionReason.UNKNOWN_SCHEMA, metricNames);
            } else {
                acceptEvent(audited, position, event);
            }
        } while (event.advanceToNextEvent());
    }

    private void acceptEvent(AuditCheckpoint.AuditedPartition audited, EventPosition position, Event event) {
        try {
            if (source.decodeEvent() == null) {
                outcomes.recordSkipped();
                return;
            }
            outcomes.recordChange(position, event.eventTime, !projectionsByTable.isEmpty());
            if (config.time().field() == null || event.weight > 0) {
                markOldTimestamp(audited, event, audited.streamTime().getTimeBefore(event.offset));
                audited.streamTime().tryAdvance(event.offset, event.timestamp, event.eventTime, Long.MAX_VALUE);
            }
        } catch (RejectedException e) {
            outcomes.recordRejected(position, event.timestamp, e.reason(), metricNames);
            if (!event.getTableChange().hasKey) {
                return;
            }
        }
        projectionsByTable.forEach((table, projection) -> addChanges(table, projection, audited, position, event));
    }

    /** A lookup may have pruned the version that such a row needs. */
    private void markOldTimestamp(AuditCheckpoint.AuditedPartition audited, Event event, long streamTime) {
        if (config.time().field() == null
                && event.offset >= audited.position().snapshotEndOffset()
                && event.eventTime < streamTime - Limits.MAX_LOOKUP_AGE_MILLIS) {
            projectionsByTable
                    .keySet()
                    .forEach(table ->
                            table.uncertainTimes().addTime(event.eventTime, UnverifiableReason.OPERATOR_TIMING));
        }
    }

    private void addChanges(
            ReferenceTable target,
            RowProjection projection,
            AuditCheckpoint.AuditedPartition audited,
            EventPosition position,
            Event event) {
        TableChange change = event.getTableChange();
        if (event.weight == 0) {
            target.addTruncation(createChange(projection, audited, position, event, change.key, event.eventTime, true));
            return;
        }
        if (change.hasPreviousKey) {
            target.addChange(
                    createChange(projection, audited, position, event, change.previousKey, event.timestamp, true));
        }
        target.addChange(
                createChange(projection, audited, position, event, change.key, event.eventTime, event.weight < 0));
    }

    private ChangeRecord createChange(
            RowProjection projection,
            AuditCheckpoint.AuditedPartition audited,
            EventPosition position,
            Event event,
            ByteWriter key,
            long time,
            boolean deleted) {
        TableChange change = event.getTableChange();
        boolean inSnapshot = event.offset < audited.position().snapshotEndOffset();
        long readWatermark =
                inSnapshot ? RowHeader.NEVER_LATE : audited.tableReads().findMaxCompleteTime(event.offset);
        List<byte[]> fields =
                projection.projectRows(rows.createRow(event)).getFirst().fields();
        return new ChangeRecord(
                new KeyedRow(
                        new RowHeader(
                                time,
                                position,
                                List.of(),
                                epochIndex,
                                readWatermark,
                                false,
                                true,
                                RowValidity.UNBOUNDED),
                        ProjectedRow.ofTable(new String(key.toByteArray(), UTF_8), fields),
                        deleted),
                event.topic,
                event.timestamp,
                inSnapshot && config.time().field() == null ? CheckpointProgress.MIN_TIME : time,
                ChangeRecord.DatabasePosition.copyOf(change.logPosition),
                deleted && !change.isConditionalDeletion ? 0 : change.recordKeyHash);
    }
}
