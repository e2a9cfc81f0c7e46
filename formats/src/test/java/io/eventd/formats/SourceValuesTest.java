package io.eventd.formats;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.eventd.core.bytes.ByteReader;
import io.eventd.core.bytes.ByteWriter;
import io.eventd.core.config.Pipeline;
import io.eventd.core.event.Event;
import io.eventd.core.journal.DefinitionHistory;
import io.eventd.core.metric.CompiledMetric;
import io.eventd.core.metric.CompiledSource;
import io.eventd.core.metric.EvaluatedRow;
import io.eventd.core.metric.GroupAccumulators;
import io.eventd.core.pipelinefile.PipelineFile;
import io.eventd.core.plan.PipelinePlan;
import io.eventd.core.stored.JournalCodec;
import io.eventd.core.value.ValueText;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** Tests source settings together with the expressions that read the decoded values. */
class SourceValuesTest {
    @Test
    void readsTimeFieldAndDedupeIdFromDottedKeys() {
        CompiledSource source = CompiledSource.ofAll(PipelinePlan.of(parsePipeline(
                        "time: {field: event.created}, dedupe: {fields: [event.id], within: 1m}", "n: count(*)")))
                .getFirst();
        Event event = decodeEvent(source, "{\"event.created\":1700000000,\"event.id\":\"e1\"}");
        ByteWriter dedupeId = new ByteWriter();

        assertThat(event.eventTime).isEqualTo(1_700_000_000_000L);
        assertThat(source.writeDedupeId(event, dedupeId)).isTrue();
        assertThat(dedupeId.toByteArray()).asString(UTF_8).isEqualTo("e1");
    }

    @Test
    void comparesCsvCellsAsBooleansAndAsInstantsInTimeFormat() {
        Pipeline pipeline =
                parsePipeline("format: csv, columns: [at, paid, zip], time: {field: at, format: dd/MM/yyyy}", """
                a: max(at), b: "max_by(zip, at)", c: count(*) filter (where at > '2024-01-15'),
                  d: count(*) filter (where paid = true), e: max(zip), f: max(at) = '2024-02-01'""");

        assertThat(aggregateRecords(pipeline, "31/01/2024,t,02134", "01/02/2024,1,01002", "14/01/2024,no,00501"))
                .containsExactly("01/02/2024", "01002", "2", "2", "02134", "true");
    }

    @Test
    void appliesStoresAndFingerprintsJsonNulls() {
        Pipeline pipeline = parsePipeline("nulls: ['-']", "mean: avg(bytes)");
        DefinitionHistory history = DefinitionHistory.createInitial(pipeline);

        assertThat(aggregateRecords(pipeline, "{\"bytes\":\"-\"}", "{\"bytes\":\"4\"}"))
                .containsExactly("4");
        assertThat(JournalCodec.decode(JournalCodec.encode(history))).isEqualTo(history);
        assertThat(InputFormats.getFingerprint(pipeline.sources().getFirst().format()))
                .containsEntry("nulls", "[\"-\"]");
    }

    private static Pipeline parsePipeline(String sourceSettings, String values) {
        String file =
                "name: t\nsource: {topics: t, %s}\nmetrics: {m: {values: {%s}}}".formatted(sourceSettings, values);
        return PipelineFile.parse(file, "t.yaml", Map.of());
    }

    private static Event decodeEvent(CompiledSource source, String record) {
        Event event = source.createEvent();
        event.setValue(record.getBytes(UTF_8));
        InputFormats.createDecoder(source).decode(event);
        return event;
    }

    /** Returns the text of each value of the pipeline's only metric. */
    private static List<String> aggregateRecords(Pipeline pipeline, String... records) {
        CompiledSource source = CompiledSource.ofAll(PipelinePlan.of(pipeline)).getFirst();
        CompiledMetric metric = source.metrics().getFirst();
        EvaluatedRow row = metric.createRow();
        GroupAccumulators accumulators = metric.createAccumulators();
        accumulators.ensureCapacity(1);
        for (String record : records) {
            metric.evaluate(decodeEvent(source, record), row);
            accumulators.add(0, row);
        }
        metric.computeResult(accumulators, 0, ByteReader.of(new byte[0]));
        return IntStream.range(0, metric.metric().values().size())
                .mapToObj(index -> ValueText.of(metric.getValue(index)))
                .toList();
    }
}
