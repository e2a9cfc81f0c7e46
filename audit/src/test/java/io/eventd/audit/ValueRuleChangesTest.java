package io.eventd.audit;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.eventd.audit.model.ValueRuleChanges;
import io.eventd.audit.report.CheckResult;
import io.eventd.audit.report.UnverifiableReason;
import io.eventd.audit.scope.AuditCheckpoint.AuditedPartition;
import io.eventd.audit.scope.EventPosition;
import io.eventd.audit.scope.MetricVersionIndex;
import io.eventd.audit.scope.ReplayedStreamTime;
import io.eventd.audit.scope.ResultKey;
import io.eventd.audit.scope.TableReadHistory;
import io.eventd.core.journal.CheckpointProgress.PartitionPosition;
import io.eventd.core.journal.DefinitionHistory;
import io.eventd.core.pipelinefile.PipelineFile;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.TopicPartition;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Tests which mismatches are unverifiable because eventd 0.1 read part of the input. */
class ValueRuleChangesTest {
    private static final long T0 = ReferenceModelRunner.T0;
    private static final CheckResult MISMATCH = CheckResult.ofWrongValue(1, 2);
    private static final CheckResult UNVERIFIABLE =
            new CheckResult.Unverifiable(UnverifiableReason.EARLIER_VALUE_RULES);

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '~', textBlock = """
            count(*) filter (where x = true)      | "x":1             | "x":"true"
            count(*) filter (where x)             | "x":"t"           | "x":false
            sum(case when x then 1 else 0 end)    | "x":0             | "x":true
            sum(case x when true then 5 end)      | "x":"maybe"       | "x":true
            count(*) filter (where x in ('a', y)) | "x":"2024-01-02"  | "x":"b"
            last(x) = true                        | "x":1             | "x":true
            max(x)                                | "x":"02134"       | "x":"2134"
            min_by(y, x)                          | "x":"2024-01-02"  | "y":"2024-01-02"
            sum(length(x))                        | "x":[1]           | "x":"a"
            count(log.level)                      | "log.level":1     | "log":{"level":1}
            sum(x)                                | "y":NaN           | "y":"NaN"
            max(hour(x))                          | "x":638397614400000000 | "x":1700000000
            """)
    void detectsOnlyEarlierRecordsWithChangedInterpretation(
            String value, String changedFields, String unchangedFields) {
        assertThat(adjustFirstWindow(replayRecords("field: t", value, 1, createJson(T0, changedFields))))
                .isEqualTo(UNVERIFIABLE);
        assertThat(adjustFirstWindow(replayRecords("field: t", value, 1, createJson(T0, unchangedFields))))
                .isEqualTo(MISMATCH);
        assertThat(adjustFirstWindow(replayRecords("field: t", value, 0, createJson(T0, changedFields))))
                .isEqualTo(MISMATCH);
    }

    @Test
    void changedExpressionAffectsOnlyItsMetricAndEarlierWindows() {
        ValueRuleChanges changes =
                replayRecords("field: t", "max(x)", 1, createJson(T0, "\"x\":\"01\""), createJson(T0, "\"x\":\"01\""));

        assertThat(changes.adjustResultCheck(new ResultKey(0, "global", T0), CheckResult.Match.VERIFIED))
                .isEqualTo(CheckResult.Match.VERIFIED);
        assertThat(changes.adjustResultCheck(new ResultKey(0, "global", T0 + 60_000), MISMATCH))
                .isEqualTo(MISMATCH);
        assertThat(changes.adjustResultCheck(new ResultKey(1, "global", ResultKey.TOTAL), MISMATCH))
                .isEqualTo(MISMATCH);
        assertThat(changes.adjustDeadLetterCheck(new EventPosition(0, 0, 0), MISMATCH))
                .isEqualTo(UNVERIFIABLE);
        assertThat(changes.adjustDeadLetterCheck(new EventPosition(0, 1, 0), MISMATCH))
                .isEqualTo(MISMATCH);
        assertThat(changes.adjustCounterCheck(MISMATCH)).isEqualTo(UNVERIFIABLE);
        assertThat(changes.adjustStreamTimeCheck(MISMATCH)).isEqualTo(MISMATCH);
    }

    @Test
    void changedDecodingAffectsAllMetricsAndEventsThatItCouldMakeLate() {
        ValueRuleChanges changes = replayRecords(
                "field: t",
                "sum(x)",
                1,
                createJson(T0, "\"y\":NaN"),
                createJson(T0 - 300_000, "\"x\":1"),
                createJson(T0 + 1, "\"x\":1"));

        assertThat(changes.adjustResultCheck(new ResultKey(1, "global", ResultKey.TOTAL), MISMATCH))
                .isEqualTo(UNVERIFIABLE);
        assertThat(changes.adjustDeadLetterCheck(new EventPosition(0, 1, 0), MISMATCH))
                .isEqualTo(UNVERIFIABLE);
        assertThat(changes.adjustDeadLetterCheck(new EventPosition(0, 2, 0), MISMATCH))
                .isEqualTo(MISMATCH);
        assertThat(changes.adjustStreamTimeCheck(MISMATCH)).isEqualTo(UNVERIFIABLE);
    }

    @ParameterizedTest
    @CsvSource({"America/New_York, true", "UTC, false"})
    void literalZAffectsWindowsInTheLocalZone(String zone, boolean isAffected) {
        ValueRuleChanges changes = replayRecords(
                "field: t, format: \"yyyy-MM-dd HH:mm'Z'\", zone: " + zone,
                "count(*)",
                1,
                "{\"t\":\"2023-11-14 18:30Z\"}");

        assertThat(adjustFirstWindow(changes)).isEqualTo(isAffected ? UNVERIFIABLE : MISMATCH);
    }

    private static CheckResult adjustFirstWindow(ValueRuleChanges changes) {
        return changes.adjustResultCheck(new ResultKey(0, "global", T0), MISMATCH);
    }

    private static String createJson(long eventTime, String fields) {
        return "{\"t\":" + eventTime + "," + fields + "}";
    }

    /** The pipeline has a windowed metric with {@code value}, followed by a running count. */
    private static ValueRuleChanges replayRecords(
            String timeSettings, String value, long currentRulesOffset, String... records) {
        String file = """
                name: t
                source: {topics: [in], time: {%s}}
                metrics:
                  m: {window: 1m, values: {v: "%s"}}
                  total: {values: {n: count(*)}}
                """.formatted(timeSettings, value);
        ValueRuleChanges changes = new ValueRuleChanges(new MetricVersionIndex(
                DefinitionHistory.createInitial(PipelineFile.parse(file, "t.yaml", Map.of())), List.of()));
        AuditedPartition partition = new AuditedPartition(
                0,
                new TopicPartition("in", 0),
                new PartitionPosition("in", 0, 0, records.length, 0, false, currentRulesOffset, null, 0),
                new ReplayedStreamTime(currentRulesOffset),
                new TableReadHistory());
        for (int offset = 0; offset < records.length; offset++) {
            changes.accept(partition, new ConsumerRecord<>("in", 0, offset, null, records[offset].getBytes(UTF_8)));
        }
        return changes;
    }
}
