package io.eventd.cli.terminal;

import static org.assertj.core.api.Assertions.assertThat;

import io.eventd.core.config.Pipeline;
import io.eventd.core.pipelinefile.PipelineFile;
import io.eventd.core.plan.PipelinePlan;
import io.eventd.core.result.MetricRecord;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class ResultTableTest {
    @Test
    void alignsWideCharactersKeepsPrecisionAndEscapesControlCharacters() {
        List<String> lines = formatTable(
                "{by: [k], values: {s: sum(v)}}",
                new MetricRecord("m", "k", "广东", null, null, false, 1, 1, "{\"s\":0.00000000010000000000000000001}"),
                new MetricRecord("m", "k", "\033[2J", null, null, false, 1, 1, "{\"s\":null}"));

        assertThat(lines)
                .containsExactly(
                        "  k                                        s",
                        "  广东       0.00000000010000000000000000001",
                        "  \\u001b[2J                             null");
    }

    @Test
    void printsOneRowPerTopNEntry() {
        String top = "{\"top\":[{\"dimensionValue\":\"b\",\"n\":10},{\"dimensionValue\":\"a\",\"n\":9}]}";
        List<String> lines = formatTable(
                "{by: [k], window: {size: 1m}, values: {n: count(*)}, top: {n: 2, by: n}}",
                new MetricRecord("m", "global", "global", 0L, 60_000L, false, 1, 19, top));

        assertThat(lines)
                .containsExactly(
                        "  from (UTC)           to        rank  k   n",
                        "  1970-01-01 00:00:00  00:01:00     1  b  10  (open)",
                        "  1970-01-01 00:00:00  00:01:00     2  a   9  (open)");
    }

    private static List<String> formatTable(String metric, MetricRecord... results) {
        Pipeline pipeline =
                PipelineFile.parse("{name: p, source: {topics: [t]}, metrics: {m: " + metric + "}}", "test", Map.of());
        List<String> lines = new ArrayList<>();
        ResultTable table = new ResultTable(
                pipeline.metrics().getFirst(),
                PipelinePlan.of(pipeline).getTimeSettings("m").zone(),
                lines::add);
        List.of(results).forEach(table::addResult);
        table.flush();
        return lines;
    }
}
