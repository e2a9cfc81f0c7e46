package io.eventd.formats;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.eventd.core.Limits;
import io.eventd.core.event.Event;
import io.eventd.core.event.EventDecoder;
import io.eventd.core.metric.CompiledSource;
import io.eventd.core.pipelinefile.PipelineFile;
import io.eventd.core.plan.PipelinePlan;
import io.eventd.core.result.RejectedException;
import io.eventd.core.value.ValueText;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** JSON records with several events, a wire prefix or headers. */
class JsonBatchTest {
    private static final String PIPELINE = """
            {name: p, source: {topics: [t]}, metrics: {m: {by: [a, _headers.trace.id], values: {n: count(*)}}}}""";

    private final CompiledSource source = CompiledSource.ofAll(
                    PipelinePlan.of(PipelineFile.parse(PIPELINE, "p.yaml", Map.of())))
            .getFirst();
    private final EventDecoder decoder = InputFormats.createDecoder(source);
    private final Event event = source.createEvent();

    /** In a record, ~ is a line feed. An expected event is the value of its field a, or ! and its rejected bytes. */
    @ParameterizedTest
    @CsvSource(delimiterString = " => ", quoteCharacter = '`', textBlock = """
            [{"a":1},{"a":2}] => 1|2
            [~  {"a": 1},~  {"a": "],{\\""}~]~ => 1|],{"
            {"a":1}{"a":2} {"a":3},{"a":4} => 1|2|3|4
            {"a":1}~{"a":2}~ => 1|2
            [{"a":1}]~[{"a":2}] => 1|2
            [ ] => skipped
            [{"a":1},{"a":oops},{"a":3}] => 1|!{"a":oops}|3
            [{"a":},{"a":2}] => !{"a":}|2
            [null, "x,y" ,[{"a":9}],{"a":2}] => !null|!"x,y"|![{"a":9}]|2
            [{"a":1},{"a":2 => 1|!{"a":2
            {"a":1}~{"a":~{"a":3}~{"a":"x~{"a":5} => 1|!{"a":|3|!{"a":"x|5
            {"a":1}~not JSON~{"a":3} => 1|!not JSON|3
            {"a":1} x~{"a":2} => !{"a":1} x|2
            {"a":1},"b":{"a":2}} => !{"a":1},"b":{"a":2}}
            {~  "b":~  {"a":2} => !{~  "b":~  {"a":2}
            [1,2] => ![1,2]
            [ => ![
            [INFO] {"a":1} => ![INFO] {"a":1}
            """)
    void splitsRecordIntoEvents(String record, String expected) {
        assertThat(String.join("|", decodeEvents(record.replace('~', '\n').getBytes(UTF_8))))
                .isEqualTo(expected.replace('~', '\n'));
        assertThat(decodeEvents("{\"a\":0}".getBytes(UTF_8))).containsExactly("0");
    }

    @Test
    void decodesRandomBatchesLikeTheirElementsAlone() {
        Random random = new Random(15);
        List<String> elements = List.of(
                "{\"a\":1}",
                "{\"a\":\"}\\\\\"}",
                "{\"b\":[{\"a\":2}],\"a\":\"[\"}",
                "{}",
                "{\"a\":01}",
                "{\"a\" 1}",
                "{\"a\":\"\u00ff\"}");
        for (int round = 0; round < 500; round++) {
            List<String> batch = random.ints(1 + random.nextInt(6), 0, elements.size())
                    .mapToObj(elements::get)
                    .toList();
            String separator = List.of(",", " ,\r\n", "\n", "").get(random.nextInt(4));
            String record =
                    random.nextBoolean() ? "[" + String.join(separator, batch) + "]" : String.join(separator, batch);
            // In ISO 8859-1 the last element is not valid UTF-8.
            List<String> expected = batch.stream()
                    .flatMap(element -> decodeEvents(element.getBytes(ISO_8859_1)).stream())
                    .toList();
            assertThat(decodeEvents(record.getBytes(ISO_8859_1))).as(record).isEqualTo(expected);
        }
    }

    @Test
    void rejectsRecordWithTooManyEvents() {
        assertThat(decodeEvents("{}".repeat(Limits.MAX_EVENTS_PER_RECORD).getBytes(UTF_8)))
                .hasSize(Limits.MAX_EVENTS_PER_RECORD);
        event.setValue("{}".repeat(Limits.MAX_EVENTS_PER_RECORD + 1).getBytes(UTF_8));
        assertThatThrownBy(() -> decoder.decode(event)).hasMessage("the record has more than 100000 events");
        assertThat(event.advanceToNextEvent()).isFalse();
    }

    @Test
    void limitsKeyAndHeadersThatEventsOfBatchRepeat() {
        byte[] batch = "{}".repeat(10_000).getBytes(UTF_8);
        event.key = new byte[200];
        assertThat(decodeEvents(batch)).hasSize(10_000);

        event.headers.set("trace.id", new byte[10]);
        event.setValue(batch);
        assertThatThrownBy(() -> decoder.decode(event))
                .hasMessage("the key and headers have 210 bytes, which for 10000 events is more than 100 times"
                        + " the size of the record");
        assertThat(event.advanceToNextEvent()).isFalse();

        event.key = new byte[500_000];
        assertThat(decodeEvents("{}".repeat(100).getBytes(UTF_8))).hasSize(100);
    }

    @Test
    void removesWirePrefix() {
        assertThat(decodeEvents("\0\0\0\0\u00ff{\"a\":1}".getBytes(ISO_8859_1))).containsExactly("1");
        assertThat(decodeEvents(("\1" + "{".repeat(16) + "[{\"a\":1},{\"a\":2}]").getBytes(UTF_8)))
                .containsExactly("1", "2");
        assertThat(decodeEvents("\0\0\0\0\7avro".getBytes(UTF_8))).containsExactly("!\0\0\0\0\7avro");
    }

    @Test
    void readsHeaderAsTextOrBase64AndOtherwiseThePayload() {
        assertThat(decoder.getHeaderNames()).containsExactly("trace.id");
        assertThat(decodeTraceId("é".getBytes(UTF_8))).isEqualTo("é");
        assertThat(decodeTraceId(new byte[] {-1})).isEqualTo("/w==");
        assertThat(decodeTraceId(null)).isEqualTo("payload");
    }

    @Test
    void findsFieldsInAnyEventOfRecord() {
        MissingFieldDetector detector = MissingFieldDetector.of(source);
        detector.addRecord("[{\"b\":1}]".getBytes(UTF_8), null);
        assertThat(detector.findMissingFields())
                .extracting(MissingFieldDetector.MissingField::field)
                .containsExactly("a");
        detector.addRecord("\0\0\0\0\1[{},{\"a\":1}]".getBytes(UTF_8), null);
        assertThat(detector.findMissingFields()).isEmpty();
    }

    private String decodeTraceId(byte[] header) {
        event.setValue("{\"_headers\":{\"trace.id\":\"payload\"}}".getBytes(UTF_8));
        event.headers.set("trace.id", header);
        decoder.decode(event);
        return event.getField(1).text();
    }

    private List<String> decodeEvents(byte[] record) {
        List<String> outcomes = new ArrayList<>();
        event.setValue(record);
        do {
            assertThat(event.eventIndex).isEqualTo(outcomes.size());
            try {
                outcomes.add(
                        !decoder.decode(event)
                                ? "skipped"
                                : event.getField(0).isNull() ? "null" : ValueText.of(event.getField(0)));
            } catch (RejectedException rejection) {
                outcomes.add("!" + new String(event.copyValue(), UTF_8));
            }
        } while (event.advanceToNextEvent());
        return outcomes;
    }
}
