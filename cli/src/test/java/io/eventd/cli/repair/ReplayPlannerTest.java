package io.eventd.cli.repair;

import static java.nio.charset.StandardCharsets.UTF_16LE;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.eventd.cli.repair.ReplayPlanner.ReplayPlan;
import io.eventd.core.config.Pipeline;
import io.eventd.core.event.Event;
import io.eventd.core.event.EventDecoder;
import io.eventd.core.expression.Expression;
import io.eventd.core.pipelinefile.PipelineFile;
import io.eventd.core.repair.Repair;
import io.eventd.core.repair.RepairIndex;
import io.eventd.core.result.DeadLetter;
import io.eventd.core.result.RejectedException;
import io.eventd.core.result.RejectionReason;
import io.eventd.core.upgrade.BackfillRequest;
import io.eventd.core.value.ValueText;
import io.eventd.formats.InputFormats;
import io.eventd.kafka.ConsumerRecordAdapter;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ReplayPlannerTest {
    private static final String BAD_EVENT = "{\"t\":5000,\"v\":\"EUR 7\"}";
    private static final String METRICS =
            "metrics: {all: {values: {n: count(*)}}, sum: {window: 1m, values: {s: sum(v)}}}";

    private final Map<Long, ConsumerRecord<byte[], byte[]>> records = new HashMap<>();
    private final List<DeadLetter> deadLetters = new ArrayList<>();
    private Pipeline pipeline;
    private RepairIndex repairs = RepairIndex.EMPTY;
    private List<String> skippingMetrics = List.of("sum");
    private List<String> countingMetrics = List.of();

    @TempDir
    Path directory;

    ReplayPlannerTest() {
        pipeline = PipelineFile.parse(
                "name: p\nsource: {topics: in, time: {field: t, unit: ms}}\n" + METRICS, "p.yaml", Map.of());
    }

    @Test
    void backfillsTheSkippingMetricsFromTheEarliestAffectedTime() {
        String line = addRejectedRecord(BAD_EVENT);
        ReplayPlan first = replay(line.replace("EUR 7", "7"));
        assertThat(first.backfill())
                .contains(new BackfillRequest(List.of("sum"), 5000L, BackfillRequest.OnMissingInput.SKIP));
        assertThat(decodeRecord()).containsExactly("7");

        ReplayPlan afterKill = replay(line.replace("EUR 7", "7"));
        assertThat(afterKill.newRepairs()).isEmpty();
        assertThat(afterKill.backfill()).isEqualTo(first.backfill());

        countingMetrics = skippingMetrics;
        assertThat(replay(line.replace("EUR 7", "7")).backfill()).isEmpty();
        assertThat(replay(line).backfill()).isEmpty();

        ReplayPlan second = replay(line.replace("EUR 7", "8").replace("5000", "900000"));
        assertThat(second.newRepairs()).extracting(Repair::formatKey).containsExactly("in:0:0/2");
        assertThat(second.backfill()).isEqualTo(first.backfill());
        assertThat(decodeRecord()).containsExactly("8");
    }

    @Test
    void repeatsNoBackfillOfMetricThatCountsTheCorrection() {
        skippingMetrics = List.of("all", "sum", "removed");
        String line = addRejectedRecord(BAD_EVENT);
        replay(line.replace("EUR 7", "7"));

        countingMetrics = List.of("sum");
        assertThat(replay(line.replace("EUR 7", "7")).backfill().orElseThrow().metricNames())
                .containsExactly("all");
        assertThat(replay(line.replace("EUR 7", "8")).backfill().orElseThrow().metricNames())
                .containsExactly("all", "sum");
    }

    @Test
    void validEventNeedsNoRepair() {
        ReplayPlan plan = replay(addRejectedRecord("{\"t\":1000,\"v\":1}"));
        assertThat(plan.newRepairs()).isEmpty();
        assertThat(plan.backfill())
                .contains(new BackfillRequest(List.of("sum"), 1000L, BackfillRequest.OnMissingInput.SKIP));
    }

    @Test
    void replacesOneEventOfABatch() {
        addRecord(("[{\"t\":1,\"v\":1}," + BAD_EVENT + ",{\"t\":3,\"v\":3}]").getBytes(UTF_8));
        String line = addDeadLetter(1, BAD_EVENT.getBytes(UTF_8), null);
        assertThatThrownBy(() -> replay(line.replace("EUR 7", "7").replace("\"key\":null", "\"key\":\"k\"")))
                .hasMessageContaining("only value can be corrected");
        assertThatThrownBy(() -> replay(line.replace("EUR 7", "EUR 8"))).hasMessageContaining("still rejected");

        assertThat(replay(line.replace("EUR 7", "700000"))
                        .backfill()
                        .orElseThrow()
                        .fromTime())
                .isEqualTo(5000);
        assertThat(decodeRecord()).containsExactly("1", "700000", "3");
    }

    @Test
    void malformedRecordMayBecomeSeveralEvents() {
        addRejectedRecord("garbled");
        replay("""
                {"topic": "in", "partition": 0, "offset": 0, "value": [{"t": 9, "v": 0.10000000000000000001}, {"t": 2, "v": 2}]}""");
        assertThat(decodeRecord()).containsExactly("0.10000000000000000001", "2");
    }

    @Test
    void correctsCsvWithItsLayout() {
        configure("source: {topics: in, format: csv, columns: [t, v], time: {field: t, unit: ms}}\n" + METRICS);
        replay(addRejectedRecord("5000,EUR 7").replace("EUR ", ""));
        assertThat(decodeRecord()).containsExactly("7");
    }

    @Test
    void correctsTheTimestampOfARecordWithoutTimeField() {
        configure("source: {topics: in}\n" + METRICS);
        String line = addRejectedRecord("{\"v\":1}");
        assertThat(replay(line.replace("\"timestamp\":-1", "\"timestamp\":7000"))
                        .backfill()
                        .orElseThrow()
                        .fromTime())
                .isEqualTo(7000);
    }

    @Test
    void correctsABinaryRecordAsJsonOrAsBytes() throws IOException {
        Files.writeString(directory.resolve("e.avsc"), """
                {"type": "record", "name": "E", "fields": [
                  {"name": "t", "type": {"type": "long", "logicalType": "local-timestamp-millis"}}, {"name": "v", "type": "string"}]}""");
        String source = "source: {topics: in, format: avro, schema: e.avsc, time: {field: t, unit: ms, zone: %s}}\n";
        byte[] value = {(byte) 0x80, 1, 2, 'x'};
        addRecord(value);
        String line = addDeadLetter(0, value, "{\"t\":64,\"v\":\"x\"}");

        configure(source.formatted("Asia/Tokyo") + METRICS);
        assertThatThrownBy(() -> replay(line.replace("\\\"x\\\"", "7"))).hasMessageContaining("t is a local time");
        configure(source.formatted("UTC") + METRICS);
        replay(line.replace("\\\"x\\\"", "7"));
        assertThat(decodeRecord()).containsExactly("7");
        replay(line.replace("gAECeA==", "gAECOA=="));
        assertThat(decodeRecord()).containsExactly("8");
    }

    @Test
    void truncatedValueMustBeReplacedWhole() {
        String line = addRejectedRecord("{\"t\":5000,\"v\":\"EUR 7\",\"pad\":\"" + "x".repeat(1 << 20) + "\"}");
        assertThatThrownBy(() -> replay(line.replace("EUR ", ""))).hasMessageContaining("has a truncated value");
        replay("{\"topic\":\"in\",\"partition\":0,\"offset\":0,\"value\":{\"t\":5000,\"v\":7}}");
        assertThat(decodeRecord()).containsExactly("7");
    }

    @Test
    void rowMustBeReplacedByItsWholeEvent() {
        configure("""
                source: {topics: in, time: {field: t, unit: ms}}
                streams: {pairs: {join: {next: {from: source, match: id = next.id, within: 2s}}}}
                metrics: {sum: {from: pairs, window: 1m, values: {s: sum(v)}}}""");
        addRecord(BAD_EVENT.getBytes(UTF_8));
        Event row = loadRecord(new Event(0));
        byte[] json = DeadLetter.encodeRow(
                row, "pairs", "{\"v\":\"EUR 7\"}".getBytes(UTF_8), createRejection(), List.of("sum"), null);
        deadLetters.add(DeadLetter.parse(json));
        String line = new String(json, UTF_8);

        assertThatThrownBy(() -> replay(line)).hasMessageContaining("Its record is " + BAD_EVENT);
        assertThatThrownBy(() -> replay(line.replace("EUR ", ""))).hasMessageContaining("is a row");
        assertThat(replay("{\"topic\":\"in\",\"partition\":0,\"offset\":0,\"value\":{\"t\":5000,\"v\":7}}")
                        .backfill())
                .contains(new BackfillRequest(List.of("sum"), 3000L, BackfillRequest.OnMissingInput.SKIP));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            {"t":5000,"v":7}                                                        | has no topic, partition and offset
            {"topic":"in","partition":0,"offset":1,"value":"{"v":7}"}               | is not valid JSON
            {"topic":"in","partition":0,"offset":9,"value":{"t":1,"v":7}}           | p-dead-letters has no dead letter for in/0 offset 9
            {"topic":"in","partition":0,"offset":1}                                 | is still rejected as bad-value
            {"topic":"in","partition":0,"offset":1,"value":{"v":7}}                 | is still rejected as no-time
            {"topic":"in","partition":0,"offset":1,"value":{"t":"2999-01-01"}}      | is still rejected as future
            {"topic":"in","partition":0,"offset":1,"value":""}                      | is still rejected as malformed
            {"topic":"in","partition":0,"offset":1,"valueBase64":"?"}               | valueBase64 is not Base64
            {"topic":"in","partition":0,"offset":0,"value":{"t":1,"v":8}}           | an earlier line corrects in/0 offset 0 differently
            {"topic":"in","partition":0,"offset":2,"value":{"t":1,"v":8}}           | Kafka has deleted in/0 offset 2
            """)
    void reportsAnInvalidLineByNumber(String invalidLine, String expectedMessage) {
        String validLine = addRejectedRecord(BAD_EVENT).replace("EUR ", "");
        addRejectedRecord(BAD_EVENT);
        addRejectedRecord(BAD_EVENT);
        records.remove(2L);
        assertThatThrownBy(() -> replay(validLine + "\n\n" + invalidLine))
                .hasMessageStartingWith("fixed.jsonl:3: " + expectedMessage)
                .hasMessageEndingWith("Nothing was stored. Correct or remove 1 line, and run it again.");
    }

    @Test
    void readsFilesAsEditorsAndShellsSaveThem() {
        String first = addRejectedRecord(BAD_EVENT).replace("EUR ", "");
        String second = addRejectedRecord(BAD_EVENT).replace("EUR ", "");
        String windowsText = "\uFEFF" + first + "\r\n\r\n" + second + "\r\n" + first;
        for (byte[] content : List.of(
                windowsText.getBytes(UTF_8),
                windowsText.getBytes(UTF_16LE),
                ("[\n" + first.replace(",\"offset", ",\n  \"offset") + ",\n" + second + "\n]").getBytes(UTF_8))) {
            assertThat(planReplay(content).newRepairs()).hasSize(2);
        }
        assertThat(planReplay(new byte[0]).backfill()).isEmpty();
    }

    @Test
    void storedFormatIsStable() {
        String json = """
                {"topic":"in","partition":1,"offset":2,"eventIndex":3,"revision":4,"correction":{"valueBase64":"e30=",\
                "decoded":true,"timestamp":5,"keyBase64":"aw==","headersBase64":{"h":"dg=="}},"format":1}""";
        Repair repair =
                new Repair("in", 1, 2, 3, 4, new Repair.Correction("e30=", true, 5L, "aw==", Map.of("h", "dg==")));
        assertThat(Repair.parse(json.getBytes(UTF_8))).isEqualTo(repair);
        assertThat(repair.toJson()).asString(UTF_8).isEqualTo(json);
    }

    private void configure(String yaml) {
        pipeline = PipelineFile.parse(
                "name: p\n" + yaml, directory.resolve("p.yaml").toString(), Map.of());
    }

    private String addRejectedRecord(String value) {
        addRecord(value.getBytes(UTF_8));
        return addDeadLetter(0, value.getBytes(UTF_8), null);
    }

    private void addRecord(byte[] value) {
        long offset = records.size();
        records.put(offset, new ConsumerRecord<>("in", 0, offset, null, value));
    }

    /** Adds a dead letter for the last record, and returns its line. */
    private String addDeadLetter(int eventIndex, byte[] value, String decoded) {
        Event event = loadRecord(new Event(0));
        event.setValue(value);
        event.eventIndex = eventIndex;
        byte[] json = DeadLetter.encode(event, decoded, createRejection(), List.of("sum"), null);
        deadLetters.add(DeadLetter.parse(json));
        return new String(json, UTF_8);
    }

    private static RejectedException createRejection() {
        return new RejectedException(RejectionReason.BAD_VALUE, "detail");
    }

    private Event loadRecord(Event event) {
        ConsumerRecordAdapter.loadEvent(records.get(records.size() - 1L), event);
        return event;
    }

    private ReplayPlan replay(String content) {
        ReplayPlan plan = planReplay(content.getBytes(UTF_8));
        repairs = repairs.append(plan.newRepairs());
        return plan;
    }

    private ReplayPlan planReplay(byte[] content) {
        return new ReplayPlanner(
                        pipeline,
                        repairs,
                        position -> Optional.ofNullable(records.get(position.offset())),
                        (_, name) -> countingMetrics.contains(name),
                        _ -> skippingMetrics)
                .planReplay(new CorrectionFile("fixed.jsonl", content), deadLetters, false);
    }

    /** Returns the field v of each event of the last record, as a backfill reads it. */
    private List<String> decodeRecord() {
        EventDecoder decoder = InputFormats.createDecoder(
                pipeline.sources().getFirst(),
                List.of(
                        Expression.Field.named("v").path(),
                        Expression.Field.named("t").path()),
                event -> event.getField(1),
                repairs);
        Event event = loadRecord(new Event(2));
        List<String> values = new ArrayList<>();
        do {
            assertThat(decoder.decode(event)).isTrue();
            values.add(ValueText.of(event.getField(0)));
        } while (event.advanceToNextEvent());
        return values;
    }
}
