package io.eventd.core.aggregate;

import static org.assertj.core.api.Assertions.assertThat;

import io.eventd.core.bytes.ByteReader;
import io.eventd.core.bytes.ByteWriter;
import io.eventd.core.value.Value;
import io.eventd.core.value.ValueComparator;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import org.junit.jupiter.api.Test;

class OrderedValueCodecTest {
    private final OrderedValueCodec codec = new OrderedValueCodec();

    @Test
    void preservesValuesAndTheirOrder() {
        List<Value> values =
                new ArrayList<>(List.of(new Value(), new Value().setBoolean(false), new Value().setBoolean(true)));
        for (String digits : List.of(
                "0",
                "1e-99",
                "0.001",
                "0.1",
                "0.101",
                "1",
                "1.00",
                "1.01",
                "9.9",
                "10",
                "100",
                "101",
                "9223372036854775808",
                "1e99",
                "9".repeat(100),
                "0." + "9".repeat(99))) {
            values.add(new Value().setNumber(new BigDecimal(digits)));
            values.add(new Value().setNumber(new BigDecimal(digits).negate()));
        }
        List.of("", "\0", "\0\0", "\1", "\2", "a", "a\0", "é").forEach(text -> values.add(new Value().setText(text)));
        values.add(new Value());
        values.getLast().startJson().write(new byte[] {'[', ']'});

        for (Value left : values) {
            assertThat(codec.readLastValue(ByteReader.of(encode(left)), new Value()))
                    .usingComparator(ValueComparator::compare)
                    .isEqualTo(left);
            for (Value right : values) {
                assertThat(Integer.signum(Arrays.compareUnsigned(encode(left), encode(right))))
                        .isEqualTo(Integer.signum(ValueComparator.compare(left, right)));
            }
        }
    }

    @Test
    void preservesTimestampsInsideJson() {
        Value json = new Value();
        json.startJson().write(new byte[] {'[', '1', ']'});
        json.getTypedJsonBuffer().write('t');
        ByteWriter out = new ByteWriter();
        codec.writeLastValue(json, out);

        Value decoded = codec.readLastValue(ByteReader.of(out.toByteArray()), new Value());
        assertThat(decoded.text()).isEqualTo("[1]");
        assertThat(decoded.typedJson().toByteArray()).containsExactly('t');
    }

    @Test
    void storedBytesAreStable() {
        assertThat(HexFormat.of().formatHex(encode(new Value().setCompact(12300, 3))))
                .isEqualTo("06820d1f00");
        assertThat(HexFormat.of().formatHex(encode(new Value().setCompact(-5, 2))))
                .isEqualTo("0480ccff");
        assertThat(HexFormat.of().formatHex(encode(new Value().setText("a\0")))).isEqualTo("0761010100");
    }

    private byte[] encode(Value value) {
        ByteWriter out = new ByteWriter();
        codec.write(value, out);
        return out.toByteArray();
    }
}
