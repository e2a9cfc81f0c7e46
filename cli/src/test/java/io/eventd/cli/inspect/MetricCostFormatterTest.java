package io.eventd.cli.inspect;

import static org.assertj.core.api.Assertions.assertThat;

import io.eventd.core.pipelinefile.PipelineFile;
import java.util.Map;
import org.junit.jupiter.api.Test;

class MetricCostFormatterTest {
    @Test
    void statesFanOutAndMemoryOfSlidingWindow() {
        assertThat(formatCost("window: {size: 24h, slide: 1m}"))
                .isEqualTo(
                        "m: each event is in 1,440 windows; Redis holds up to 7,200 keys, about 3.1 MB, for each group");
        assertThat(formatCost("window: {size: 24h, slide: 1m}, keep: [latest]")).contains("1 key, about 0.7 kB");
        assertThat(formatCost("window: {size: 2w, slide: 1w}")).contains("in 2 windows", "10 keys");
    }

    @Test
    void coversTotalsSessionsRankingsAndKeysThatNeverExpire() {
        assertThat(formatCost("where: k > 0")).contains("in 1 total", "1 key, about 0.4 kB");
        assertThat(formatCost("window: {gap: 1m}")).contains("in 1 session", "5 keys");
        assertThat(formatCost("window: {size: 1m}, top: {n: 10, by: n}")).contains("in 1 window;", "for each ranking");
        assertThat(formatCost("window: {size: 1m}, ttl: never")).contains("grows without limit, by about 0.4 kB");
    }

    private static String formatCost(String settings) {
        String yaml =
                "name: p\nsource: {topics: [in]}\nmetrics:\n  m: {by: [k], values: {n: count(*)}, " + settings + "}";
        return MetricCostFormatter.formatCost(
                "p", PipelineFile.parse(yaml, "test.yaml", Map.of()).metrics().getFirst());
    }
}
