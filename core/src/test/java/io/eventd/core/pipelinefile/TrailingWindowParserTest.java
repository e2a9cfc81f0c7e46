package io.eventd.core.pipelinefile;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.eventd.core.config.Horizon;
import io.eventd.core.config.Metric;
import io.eventd.core.config.WindowSpec;
import io.eventd.core.expression.Expression;
import io.eventd.core.upgrade.SemanticFingerprint;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class TrailingWindowParserTest {
    @Test
    void stepDefaultsToSixtiethOfEachHorizon() {
        WindowSpec.Trailing window = (WindowSpec.Trailing)
                parseMetric("window: {last: 24h}, values: {n: count(*)}").window();
        assertThat(window.getHorizon()).isEqualTo(new Horizon(86_400_000, 1_440_000));
        assertThat(window.getHorizon(20_000)).isEqualTo(new Horizon(20_000, 1000));
        assertThat(new WindowSpec.Trailing(86_400_000, 5000).getHorizon(20_000)).isEqualTo(new Horizon(20_000, 5000));
    }

    @ParameterizedTest
    @ValueSource(strings = {"90m", "1h30m", "1.5 hours", "PT90M", "'90m'", "interval '90' minute"})
    void equalDurationsHaveOneCanonicalText(String duration) {
        assertThat(Expression.parse("SUM(x) FILTER (WHERE y) OVER (LAST " + duration + ")")
                        .canonical())
                .isEqualTo("sum(\"x\")filter(\"y\")over last(5400000)");
    }

    @Test
    void fingerprintCoversWindowAndHorizons() {
        assertThat(SemanticFingerprint.of(
                        parseMetric("window: {last: 1h, step: 1s}, values: {n: count(*) over (last 1m)}")))
                .isEqualTo("v1; emit=live; values.\"n\"=count()over last(60000); window=trailing(3600000,1000)");
    }

    @ParameterizedTest
    @CsvSource(delimiterString = "=>", quoteCharacter = '~', textBlock = """
            window: {last: 1h, size: 1h}        => count(*)                  => cannot be combined with last
            window: {last: 1h, gap: 1h}         => count(*)                  => cannot be combined with gap
            window: {size: 1h, step: 1m}        => count(*)                  => requires last
            window: {last: 1mo}                 => count(*)                  => cannot be in months
            window: {last: 1m, step: 2m}        => count(*)                  => cannot be longer than last
            window: {last: 30d, step: 1s}       => count(*)                  => more than 100000 steps
            window: {last: 1h}, ttl: 1h         => count(*)                  => when its last event expires
            window: {last: 1h}, keep: [latest]  => count(*)                  => only the current result
            window: {last: 1h}, emit: on-close  => count(*)                  => never closes
            window: {last: 1h}, lateness: 1m    => count(*)                  => no event is late
            window: 1h                          => count(*) over (last 1m)   => requires a trailing window
            window: {last: 1h}                  => count(*) over (last 2h)   => longer than window.last
            window: {last: 1h}                  => count(*) over (last 10)   => a number and a unit
            window: {last: 1h}                  => count(*) over (last 0s)   => longer than 0
            window: {last: 1h}                  => count(*) over (last 1m    => never closed
            window: {last: 1h}                  => count(*) over (10m)       => as in sum(x) over (last 10m)
            window: {last: 1h}                  => abs(sum(x)) over (last 1m) => only an aggregate
            window: {last: 1h}                  => max(sum(x) over (last 1m)) => not inside another aggregate
            window: {last: 1h}                  => sum(x) over (last 1m) filter (where y) => filter goes before over
            """)
    void rejectsMisuse(String settings, String expression, String expectedMessage) {
        assertThatThrownBy(() -> parseMetric(settings + ", values: {n: '" + expression + "'}"))
                .hasMessageContaining(expectedMessage);
    }

    private static Metric parseMetric(String settings) {
        String yaml = "name: p\nsource: {topics: t}\nmetrics: {m: {" + settings + "}}";
        return PipelineFile.parse(yaml, "p.yaml", Map.of()).metrics().getFirst();
    }
}
