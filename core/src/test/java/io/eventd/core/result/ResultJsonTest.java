package io.eventd.core.result;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.eventd.core.event.Event;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import tools.jackson.core.JacksonException;

class ResultJsonTest {
    @Test
    void writesMetricRecordInDocumentedFormat() {
        MetricRecord record = new MetricRecord(
                "order-count", "userId", "al\"ice😀", 1700004600000L, 1700004660000L, true, 1, 12, "{\"n\":0.10}");
        assertThat(new String(record.toJson(), UTF_8))
                .isEqualTo("{\"metric\":\"order-count\",\"dimension\":\"userId\",\"dimensionValue\":\"al\\\"ice😀\","
                        + "\"windowStart\":1700004600000,\"windowEnd\":1700004660000,\"closed\":true,"
                        + "\"generation\":1,\"events\":12,\"payload\":{\"n\":0.10}}");
        assertThat(MetricRecord.parse(record.toJson())).isEqualTo(record);
    }

    @Test
    void roundTripsNullFieldsOfRetractedTotal() {
        MetricRecord record = new MetricRecord("m", "global", "global", null, null, false, 2, 3, null);
        assertThat(MetricRecord.parse(record.toJson())).isEqualTo(record);
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "{}", "[1]", "text", "{\"metric\":\"m\""})
    void rejectsBytesThatAreNotMetricRecord(String text) {
        assertThatThrownBy(() -> MetricRecord.parse(text.getBytes(UTF_8))).isInstanceOf(JacksonException.class);
    }

    @Test
    void writesDeadLetterInReleasedFormat() {
        var allFields = new DeadLetter(
                RejectionReason.NO_TIME,
                "d",
                List.of("m"),
                null,
                "t",
                1,
                2,
                0,
                3,
                "k",
                "a2V5",
                "v",
                "dg==",
                true,
                null,
                "l",
                null,
                null,
                null);
        var requiredFields = new DeadLetter(
                RejectionReason.LATE,
                "d",
                List.of(),
                null,
                "t",
                0,
                0,
                0,
                0,
                null,
                null,
                null,
                null,
                false,
                null,
                null,
                null,
                null,
                null);
        assertThat(allFields.toJson()).asString(UTF_8).isEqualTo("""
 {"reason":"no-time","detail":"d","metrics":["m"],"topic":"t","partition":1,"offset":2,"timestamp":3,\
 "key":"k","keyBase64":"a2V5","value":"v","valueBase64":"dg==","truncated":true,"layout":"l"}""");
        assertThat(requiredFields.toJson()).asString(UTF_8).isEqualTo("""
 {"reason":"late","detail":"d","metrics":[],"topic":"t","partition":0,"offset":0,"timestamp":0,"key":null}""");
        assertThat(DeadLetter.parse(allFields.toJson())).isEqualTo(allFields);
        assertThat(DeadLetter.parse(requiredFields.toJson())).isEqualTo(requiredFields);
    }

    @Test
    void preservesBinaryValueInDeadLetter() {
        byte[] original = {'{', (byte) 0xFF};
        DeadLetter deadLetter = DeadLetter.parse(encodeDeadLetter(original));
        assertThat(deadLetter.value()).isNull();
        assertThat(deadLetter.decodeValue()).isEqualTo(original);
        assertThat(deadLetter.truncated()).isFalse();
        assertThat(deadLetter.reason()).isEqualTo(RejectionReason.BAD_VALUE);
    }

    @ParameterizedTest
    @ValueSource(strings = {"a", "\u0001", "广"})
    void truncatesDeadLetterToMaxBytes(String character) {
        byte[] json = encodeDeadLetter(character.repeat(3_000_000).getBytes(UTF_8));
        assertThat(json.length).isLessThanOrEqualTo(DeadLetter.MAX_BYTES);
        DeadLetter deadLetter = DeadLetter.parse(json);
        assertThat(deadLetter.truncated()).isTrue();
        assertThat(deadLetter.value()).startsWith(character.repeat(100_000)).endsWith(character);
    }

    private static byte[] encodeDeadLetter(byte[] value) {
        Event event = new Event(0);
        event.setValue(value);
        return DeadLetter.encode(
                event, null, new RejectedException(RejectionReason.BAD_VALUE, "detail"), List.of("m"), null);
    }
}
