package io.eventd.core.value;

import static org.assertj.core.api.Assertions.assertThat;

import io.eventd.core.bytes.ByteReader;
import io.eventd.core.bytes.ByteWriter;
import java.math.BigDecimal;
import java.math.MathContext;
import java.math.RoundingMode;
import java.util.HexFormat;
import java.util.List;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.Combinators;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import net.jqwik.api.constraints.Chars;
import net.jqwik.api.constraints.IntRange;
import net.jqwik.api.constraints.StringLength;
import org.junit.jupiter.api.Test;

class NumbersTest {
    @Provide
    Arbitrary<Value> numbers() {
        Arbitrary<Long> unscaled =
                Arbitraries.oneOf(Arbitraries.longs(), Arbitraries.longs().between(-2000, 2000));
        return Arbitraries.oneOf(
                Combinators.combine(unscaled, Arbitraries.integers().between(0, 18))
                        .as((digits, scale) -> new Value().setCompact(digits, scale)),
                Combinators.combine(unscaled, Arbitraries.integers().between(-25, 25))
                        .as((digits, scale) -> new Value().setNumber(BigDecimal.valueOf(digits, scale))));
    }

    @Property(seed = "1", tries = 20_000)
    void arithmeticAgreesWithBigDecimal(@ForAll("numbers") Value a, @ForAll("numbers") Value b) {
        BigDecimal x = a.number();
        BigDecimal y = b.number();
        Value out = new Value();
        assertThat(Numbers.add(out.set(a), b, out).number()).isEqualByComparingTo(x.add(y));
        assertThat(Numbers.subtract(a, out.set(b), out).number()).isEqualByComparingTo(x.subtract(y));
        assertThat(Numbers.multiply(out.set(a), b, out).number()).isEqualByComparingTo(x.multiply(y));
        assertThat(Numbers.negate(a, out).number()).isEqualByComparingTo(x.negate());
        assertThat(Numbers.compare(a, b)).isEqualTo(x.compareTo(y));
        if (y.signum() == 0) {
            assertThat(Numbers.divide(a, b, out).isNull()).isTrue();
        } else {
            assertThat(Numbers.divide(out.set(a), b, out).number())
                    .isEqualByComparingTo(x.divide(y, MathContext.DECIMAL64));
            assertThat(Numbers.remainder(a, b, out).number()).isEqualByComparingTo(x.remainder(y));
        }
    }

    @Property(seed = "2", tries = 5000)
    void roundingAgreesWithBigDecimal(
            @ForAll("numbers") Value a, @ForAll @IntRange(min = -3, max = 20) int decimalPlaces) {
        for (var mode : List.of(RoundingMode.HALF_UP, RoundingMode.FLOOR, RoundingMode.CEILING, RoundingMode.DOWN)) {
            assertThat(Numbers.round(a, decimalPlaces, mode, new Value()).number())
                    .isEqualByComparingTo(a.number().setScale(decimalPlaces, mode));
        }
    }

    @Property(seed = "3", tries = 5000)
    void textAndStoredFormatsRoundTrip(@ForAll("numbers") Value a) {
        assertThat(ValueText.of(a)).isEqualTo(a.number().stripTrailingZeros().toPlainString());
        char[] formatted = a.number().toString().toCharArray();
        Value read = new Value();
        assertThat(Numbers.parse(formatted, 0, formatted.length, read)).isTrue();
        assertThat(read.number()).isEqualByComparingTo(a.number());
        ByteWriter stored = new ByteWriter();
        a.write(stored);
        assertThat(read.read(ByteReader.of(stored.toByteArray())).number()).isEqualByComparingTo(a.number());
    }

    @Property(seed = "4", tries = 20_000)
    void parsesSameTextAsBigDecimal(
            @ForAll @StringLength(max = 7) @Chars({'0', '1', '9', '.', 'e', '-', '+', ' '}) String text) {
        String expected;
        try {
            BigDecimal number = new BigDecimal(text.strip());
            expected = Numbers.countPlainDigits(number) > 100
                    ? "text " + text
                    : number.stripTrailingZeros().toPlainString();
        } catch (NumberFormatException e) {
            expected = "text " + text;
        }
        Value value = new Value().setText(text);
        assertThat((Numbers.coerce(value) ? "" : "text ") + ValueText.of(value)).isEqualTo(expected);
    }

    @Test
    void digitLimitAppliesToPlainNotation() {
        for (String withinLimit :
                List.of("9".repeat(100), "1e99", "1e-99", "1." + "0".repeat(1 << 20), "0e99999999999")) {
            assertThat(Numbers.coerce(new Value().setText(withinLimit))).isTrue();
        }
        for (String tooLong : List.of("9".repeat(101), "1e100", "1e-100", "9".repeat(1 << 20), "1e99999999999")) {
            assertThat(Numbers.coerce(new Value().setText(tooLong))).isFalse();
        }
    }

    @Test
    void valuesHaveTotalOrderAndPinnedStoredFormat() {
        Value json = new Value();
        json.startJson().write(new byte[] {'[', ']'});
        List<Value> ascending = List.of(
                new Value(),
                new Value().setBoolean(false),
                new Value().setBoolean(true),
                new Value().setCompact(-15, 1),
                new Value().setNumber(new BigDecimal("1e30")),
                new Value().setText("1"),
                new Value().setText("\uFFFD"),
                new Value().setText("\uD83D\uDE00"),
                json);
        ByteWriter stored = new ByteWriter();
        for (int i = 0; i < ascending.size(); i++) {
            ascending.get(i).write(stored);
            for (int j = 0; j < ascending.size(); j++) {
                assertThat(Integer.signum(ValueComparator.compare(ascending.get(i), ascending.get(j))))
                        .isEqualTo(Integer.compare(i, j));
            }
        }
        assertThat(HexFormat.of().formatHex(stored.toByteArray()))
                .isEqualTo("000102211d043b01010301310303efbfbd0304f09f988005025b5d");
    }
}
