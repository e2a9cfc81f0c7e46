package io.eventd.core.expression;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.eventd.core.aggregate.AggregateFunctions;
import io.eventd.core.event.Event;
import io.eventd.core.metric.CompiledSource;
import io.eventd.core.pipelinefile.PipelineFile;
import io.eventd.core.plan.PipelinePlan;
import io.eventd.core.value.ValueText;
import java.io.IOException;
import java.io.InputStream;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvFileSource;

/** The expected values come from the released build, whose stored state depends on them. */
class CanonicalTextTest {
    private static final String PINNED_TEXTS = "/io/eventd/core/expression/canonical-text.tsv";

    @ParameterizedTest
    @CsvFileSource(resources = PINNED_TEXTS, delimiter = '\t', quoteCharacter = '~')
    void canonicalTextMatchesReleasedBuild(String expression, String expected) {
        assertThat(Expression.parse(expression).canonical()).isEqualTo(expected);
    }

    @Test
    void everyOperatorAndFunctionHasPinnedText() throws IOException {
        List<String> pinnedNames;
        try (InputStream in = getClass().getResourceAsStream(PINNED_TEXTS)) {
            pinnedNames = new String(in.readAllBytes(), UTF_8)
                    .lines()
                    .filter(line -> !line.startsWith("#"))
                    .flatMap(line ->
                            Stream.of(line.substring(line.indexOf('\t') + 1).split("[(),]")))
                    .toList();
        }

        assertThat(pinnedNames)
                .containsAll(ScalarFunctions.names())
                .containsAll(AggregateFunctions.names())
                .containsAll(listOperatorNames());
    }

    @Test
    void operatorNamesDifferFromEachOtherAndFromFunctionNames() {
        assertThat(listOperatorNames())
                .doesNotHaveDuplicates()
                .doesNotContainAnyElementsOf(ScalarFunctions.names())
                .doesNotContainAnyElementsOf(AggregateFunctions.names());
    }

    /** Each call is identified by its function and by the value of its argument when x is 7. */
    @Test
    void accumulatorOrderMatchesReleasedBuild() {
        CompiledSource source = CompiledSource.ofAll(PipelinePlan.of(PipelineFile.parse("""
                name: t
                source: {topics: t}
                metrics:
                  m:
                    values:
                      a: max(x)
                      b: max(-x)
                      c: max(+x + 1)
                      d: max(x * 2)
                      e: max(x::text || 'a')
                      f: max((x * 3)::decimal)
                      g: max(x::int + 2)
                      h: max(case when x > 0 then 30 end)
                      i: max(case x when 7 then 40 end)
                      j: max(x is null)
                      k: max(abs(x * 8))
                      l: max(x % 4)
                      m: count(distinct x)
                      n: count(x)
                """, "t.yaml", Map.of())))
                .getFirst();
        Event event = source.createEvent();
        event.getField(0).setLong(7);

        assertThat(source.metrics().getFirst().getAggregateCalls())
                .map(call -> call.name() + " " + ValueText.of(call.evaluate(event)[0]))
                .containsExactly(
                        "count 7",
                        "count_distinct 7",
                        "max 7",
                        "max 3",
                        "max 14",
                        "max 9",
                        "max 8",
                        "max 56",
                        "max 21",
                        "max 40",
                        "max 30",
                        "max false",
                        "max -7",
                        "max 7a");
    }

    private static List<String> listOperatorNames() {
        return Arrays.stream(Operator.values())
                .map(CanonicalText::getOperatorName)
                .toList();
    }
}
