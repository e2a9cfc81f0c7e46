package io.eventd.audit.model;

import io.eventd.audit.report.CheckResult;
import io.eventd.audit.report.UnverifiableReason;
import io.eventd.audit.scope.AuditCheckpoint;
import io.eventd.audit.scope.EventPosition;
import io.eventd.audit.scope.MetricVersionHistory;
import io.eventd.audit.scope.MetricVersionIndex;
import io.eventd.audit.scope.ResultKey;
import io.eventd.core.Limits;
import io.eventd.core.config.MetricInput;
import io.eventd.core.config.SourceConfig;
import io.eventd.core.config.TimeSettings;
import io.eventd.core.event.Event;
import io.eventd.core.event.EventDecoder;
import io.eventd.core.event.FieldPath;
import io.eventd.core.expression.EventScope;
import io.eventd.core.expression.Expression.Field;
import io.eventd.core.expression.ExpressionCompiler;
import io.eventd.core.expression.ExpressionEvaluator;
import io.eventd.core.journal.MetricVersion;
import io.eventd.core.metric.CompiledMetric;
import io.eventd.core.result.RejectedException;
import io.eventd.core.result.RejectionReason;
import io.eventd.core.time.TimestampSyntax;
import io.eventd.core.time.TimestampTextParser;
import io.eventd.formats.InputFormats;
import io.eventd.kafka.ConsumerRecordAdapter;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.consumer.ConsumerRecord;

/**
 * Tracks the output that may depend on a record which eventd 0.1 read, and whose values that version interpreted
 * differently. The reference model has only the current rules, so a mismatch in that output is unverifiable.
 */
public final class ValueRuleChanges {
    private static final long UNAFFECTED = Long.MIN_VALUE;

    private final MetricVersionIndex histories;
    /** By the index of each metric version history that eventd 0.1 could express. */
    private final Map<Integer, ExpressionRuleProbes> expressionProbes = new HashMap<>();

    private final DecodingRuleProbe decodingProbe;
    private final EventDecoder decoder;
    private final Event event;
    /** The only source, if eventd 0.1 ran the first epoch. */
    private final SourceConfig source;

    /** For each metric version history, the greatest event time that may have been aggregated differently. */
    private final long[] affectedTimes;

    private final Map<Integer, Long> lastAffectedOffsets = new HashMap<>();

    /** Like {@link #affectedTimes}, for changes that reach other events through stream time or {@code dedupe}. */
    private long affectedSourceTime = UNAFFECTED;

    public ValueRuleChanges(MetricVersionIndex histories) {
        this.histories = histories;
        source = histories.epochs().getFirst().sources().getFirst();
        TimeSettings time = source.time();
        EventScope scope = new EventScope();
        ExpressionCompiler compiler = new ExpressionCompiler(scope, time);
        ExpressionEvaluator timeField = time.field() == null
                ? null
                : new ExpressionEvaluator.FieldAccess(
                        scope.registerField(Field.parse(time.field()).path()));
        if (source.dedupe() != null) {
            source.dedupe().fields().forEach(field -> compiler.compile(Field.parse(field)));
        }
        TimestampTextParser timestampParser = new TimestampTextParser(new TimestampSyntax(time.zone(), time.format()));
        for (MetricVersionHistory history : histories.all()) {
            MetricVersion first = history.versions().firstEntry().getValue();
            if (first.backfill() == null && !history.isTrailing() && readsOnlyInputFields(first.input())) {
                // Compiling registers the fields that the metric reads.
                CompiledMetric.compile(first.metric(), compiler, time);
                expressionProbes.put(
                        history.index(), new ExpressionRuleProbes(first.metric(), compiler, timestampParser));
            }
        }
        List<FieldPath> fields = scope.fields();
        decodingProbe = new DecodingRuleProbe(source, fields);
        decoder = InputFormats.createDecoder(source, fields, timeField);
        event = new Event(fields.size());
        affectedTimes = new long[histories.all().size()];
        Arrays.fill(affectedTimes, UNAFFECTED);
    }

    /** Accepts the records of each partition in offset order. */
    public void accept(AuditCheckpoint.AuditedPartition audited, ConsumerRecord<byte[], byte[]> record) {
        boolean hasEarlierRules = record.offset() < audited.position().currentRulesOffset();
        if (!hasEarlierRules && (affectedSourceTime == UNAFFECTED || !isFromSameSource(record.topic()))) {
            return;
        }
        ConsumerRecordAdapter.loadEvent(record, event);
        boolean isAffected;
        try {
            isAffected = decoder.decode(event)
                    && ((hasEarlierRules && probeEvent(record)) || event.eventTime <= affectedSourceTime);
        } catch (RejectedException e) {
            isAffected = hasEarlierRules && probeRejectedRecord(record, e.reason());
        }
        if (isAffected) {
            lastAffectedOffsets.put(audited.index(), record.offset());
        }
    }

    public CheckResult adjustResultCheck(ResultKey key, CheckResult checkResult) {
        long affectedTime = Math.max(affectedSourceTime, affectedTimes[key.ownerIndex()]);
        return adjustIf(
                histories.all().get(key.ownerIndex()).mayDependOnDeletedInput(key.windowStart(), affectedTime),
                checkResult);
    }

    public CheckResult adjustDeadLetterCheck(EventPosition position, CheckResult checkResult) {
        return adjustIf(
                position.offset() <= lastAffectedOffsets.getOrDefault(position.partitionIndex(), -1L), checkResult);
    }

    public CheckResult adjustCounterCheck(CheckResult checkResult) {
        return adjustIf(!lastAffectedOffsets.isEmpty(), checkResult);
    }

    public CheckResult adjustStreamTimeCheck(CheckResult checkResult) {
        return adjustIf(affectedSourceTime != UNAFFECTED, checkResult);
    }

    private boolean readsOnlyInputFields(MetricInput input) {
        return input.readsFrom(source)
                && input.streams().isEmpty()
                && input.sources().stream()
                        .allMatch(reference -> reference.fields().isEmpty());
    }

    private boolean isFromSameSource(String topic) {
        return histories.findSource(topic).orElseThrow().currentConfig().readsAnyOf(source.topics());
    }

    private boolean probeEvent(ConsumerRecord<byte[], byte[]> record) {
        // Neither version aggregates an event that is further ahead of its record.
        long maxTime = record.timestamp() < 0 ? Long.MAX_VALUE : record.timestamp() + Limits.MAX_FUTURE_MILLIS;
        long time = Math.min(maxTime, event.eventTime + decodingProbe.getMaxTimeShiftMillis());
        if (decodingProbe.mayDiffer(record.value(), event)) {
            markSourceAffected(time);
            return true;
        }
        boolean isAffected = false;
        for (Map.Entry<Integer, ExpressionRuleProbes> probes : expressionProbes.entrySet()) {
            if (probes.getValue().mayDiffer(event)) {
                affectedTimes[probes.getKey()] = Math.max(affectedTimes[probes.getKey()], time);
                isAffected = true;
            }
        }
        // Whether a metric rejects an event can decide whether its id is stored.
        if (isAffected && source.dedupe() != null) {
            markSourceAffected(time);
        }
        return isAffected;
    }

    /** The record may have been accepted, or rejected for another reason. */
    private boolean probeRejectedRecord(ConsumerRecord<byte[], byte[]> record, RejectionReason reason) {
        if (reason == RejectionReason.NO_TIME && decodingProbe.hasRejectedNanos(event)) {
            markSourceAffected(DecodingRuleProbe.END_OF_REJECTED_NANOS.toEpochMilli());
        }
        return record.value() != null && decodingProbe.mayDiffer(record.value(), event);
    }

    private void markSourceAffected(long time) {
        long withinMillis = source.dedupe() == null ? 0 : source.dedupe().withinMillis();
        affectedSourceTime = Math.max(affectedSourceTime, time + withinMillis);
    }

    private static CheckResult adjustIf(boolean isAffected, CheckResult checkResult) {
        return isAffected && checkResult instanceof CheckResult.Mismatch
                ? new CheckResult.Unverifiable(UnverifiableReason.EARLIER_VALUE_RULES)
                : checkResult;
    }
}
