package io.eventd.engine.graph;

import static org.assertj.core.api.Assertions.assertThat;

import io.eventd.core.pipelinefile.PipelineFile;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A date or a timestamp of a schema has the same meaning wherever an expression reads it. */
class SchemaTimestampTest {
    private static final String SCHEMA = """
            {"type": "record", "name": "Order", "fields": [
              {"name": "id", "type": "int"},
              {"name": "items", "type": {"type": "array", "items": {"type": "record", "name": "Item", "fields": [
                {"name": "due", "type": {"type": "int", "logicalType": "date"}},
                {"name": "sent", "type": {"type": "long", "logicalType": "timestamp-millis"}},
                {"name": "amount", "type": "long"}]}}}]}""";

    /** Order 1 has one item, which is due on 10 January 1970 and was sent at 19:00 on 31 December in New York. */
    private static final String AVRO_ORDER = new String(new char[] {2, 2, 18, 10, 14, 0});

    @ParameterizedTest
    @ValueSource(strings = {"", ", dedupe: {fields: [id], within: 1m}"})
    void keepsKindInElementsComputedValuesAndAggregates(String dedupeSetting, @TempDir Path directory)
            throws IOException {
        Path schema = Files.writeString(directory.resolve("order.avsc"), SCHEMA);
        String pipeline = """
                name: p
                source: {topics: [in], format: avro, schema: "%s", time: {field: id, unit: s, zone: America/New_York}%s}
                streams:
                  lines: {unnest: {item: items}, fields: {copy: "coalesce(items, items)", whole: "coalesce(item, item)"}}
                metrics:
                  m:
                    from: lines
                    by: [item]
                    values:
                      direct: "sum(day(items[0].due))"
                      element: sum(day(item.due))
                      instant: sum(day(item.sent))
                      computed: "sum(day(copy[0].due))"
                      nested: sum(day(whole.due))
                      greatest: day(max(item.due))
                      least: day(min(item.sent))
                      earliest: day(first(item.due))
                      number: "max(day(item.amount + 1700000000))"
                      array: last(items)
                """.formatted(schema, dedupeSetting);
        StageTestHarness harness = new StageTestHarness(PipelineFile.parse(pipeline, "test.yaml", Map.of()), 2);

        harness.sendEvent(0, AVRO_ORDER);
        harness.completeCheckpoint();
        harness.restartFromLastSnapshot(3);
        harness.drainOutput();

        String item = "{\"due\":777600000,\"sent\":5,\"amount\":7}";
        assertThat(harness.readLatestPayloads())
                .isEqualTo(Map.of("m total " + item.replace(":", "%3A"), """
                        {"direct":10,"element":10,"instant":31,"computed":10,"nested":10,"greatest":10,"least":31,\
                        "earliest":10,"number":14,"array":[%s]}""".formatted(item)));
    }

    @ParameterizedTest
    @ValueSource(strings = {"", ", key: [id]"})
    void keepsKindInGroupValues(String keySetting, @TempDir Path directory) throws IOException {
        Path schema = Files.writeString(directory.resolve("order.avsc"), SCHEMA);
        String pipeline = """
                name: p
                source: {topics: [in], format: avro, schema: "%s", time: {field: id, unit: s, zone: America/New_York}%s}
                streams:
                  lines: {unnest: {item: items}}
                metrics:
                  m:
                    from: lines
                    by: [item.due, "coalesce(item.sent, 0)", item.amount]
                    values:
                      date: day(item.due)
                      instant: "date_format(coalesce(item.sent, 0), 'dd HH:mm:ss.SSS')"
                      copy: item.due
                      indirect: month(copy)
                      amount: item.amount
                    having: year(item.due) = 1970
                """.formatted(schema, keySetting);
        StageTestHarness harness = new StageTestHarness(PipelineFile.parse(pipeline, "test.yaml", Map.of()), 2);

        harness.sendRecord("in", 0, null, AVRO_ORDER, 1);
        harness.drainOutput();

        assertThat(harness.readLatestPayloads()).isEqualTo(Map.of("m total 777600000:5:7", """
                {"date":10,"instant":"31 19:00:00.005","copy":777600000,"indirect":1,"amount":"7"}"""));
    }

    /** The plain number and the date have the same text, and so form one group. */
    @Test
    void groupThatMixesKindsHasKindOfOneOfItsRows(@TempDir Path directory) throws IOException {
        Path schema = Files.writeString(directory.resolve("order.avsc"), SCHEMA);
        String pipeline = """
                name: p
                source: {topics: [in], format: avro, schema: "%s", time: {field: id, unit: s, zone: America/New_York}}
                streams:
                  dates: {from: source, unnest: {item: items}, fields: {due: item.due}}
                  numbers: {from: source, unnest: {item: items}, fields: {due: item.amount - 7 + 777600000}}
                metrics:
                  m: {from: [dates, numbers], by: [due], values: {date: day(due), n: count(*)}}
                """.formatted(schema);
        StageTestHarness harness = new StageTestHarness(PipelineFile.parse(pipeline, "test.yaml", Map.of()), 1);
        harness.sendEvent(0, AVRO_ORDER);
        harness.drainOutput();
        assertThat(harness.readLatestPayloads()).isEqualTo(Map.of("m total 777600000", "{\"date\":10,\"n\":2}"));
    }
}
