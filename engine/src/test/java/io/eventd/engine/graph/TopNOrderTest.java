package io.eventd.engine.graph;

import static org.assertj.core.api.Assertions.assertThat;

import io.eventd.core.pipelinefile.PipelineFile;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class TopNOrderTest {
    @Test
    void ranksTimestampsAsInstants() {
        StageTestHarness harness = new StageTestHarness(
                StageTestHarness.parsePipeline("", "m: {by: [k], top: {n: 3, by: seen}, values: {seen: max(at)}}"), 2);
        harness.sendEvent(0, "{\"t\":1,\"k\":\"a\",\"at\":\"2024-03-01T11:00+02:00\"}");
        harness.sendEvent(0, "{\"t\":1,\"k\":\"b\",\"at\":\"2024-03-01T10:00:00Z\"}");
        harness.sendEvent(0, "{\"t\":1,\"k\":\"c\",\"at\":\"2024-03-01T10:00:00.5Z\"}");
        harness.completeCheckpoint();

        assertThat(harness.output.results.getLast().payload()).containsSubsequence("\"c\"", "\"b\"", "\"a\"");
    }

    @Test
    void ranksLeastValueFirstAndNullLastIfAscending() {
        StageTestHarness harness = new StageTestHarness(
                StageTestHarness.parsePipeline(
                        "", "m: {by: [k], top: {n: 4, by: s, order: ascending}, values: {s: sum(v)}}"),
                2);
        for (String fields : List.of("\"a\"", "\"d\",\"v\":2", "\"c\",\"v\":-1", "\"b\",\"v\":2")) {
            harness.sendEvent(0, "{\"t\":1,\"k\":" + fields + "}");
        }
        harness.completeCheckpoint();

        assertThat(harness.output.results.getLast().payload()).containsSubsequence("\"c\"", "\"b\"", "\"d\"", "\"a\"");
    }

    @ParameterizedTest
    @CsvSource({
        "ddMMyyyy, 31122023, 01012024, '\"31122023\"', '\"01012024\"'",
        "yyyyMMdd, 20231231, 20240101, 20231231, 20240101"
    })
    void ordersTimesInAllDigitFormatAsInstants(String format, String earlier, String later, String min, String max) {
        StageTestHarness harness =
                new StageTestHarness(PipelineFile.parse("""
                name: p
                source: {topics: [in], time: {field: t, format: %s}}
                metrics:
                  m: {values: {min: min(t), max: max(t), newest: "max_by(k, t)", largest: "max_by(t, v)"}}
                  byTime: {by: [k], top: {n: 1, by: seen}, values: {seen: newest, newest: max(t)}}
                  byNumber: {by: [k], top: {n: 1, by: v}, values: {v: last(v)}}
                """.formatted(format), "test.yaml", Map.of()), 2);
        harness.sendEvent(0, "{\"t\":\"" + earlier + "\",\"k\":\"a\",\"v\":\"99999999\"}");
        harness.sendEvent(0, "{\"t\":\"" + later + "\",\"k\":\"b\",\"v\":\"10102010\"}");
        harness.completeCheckpoint();

        Map<String, String> payloads = harness.readLatestPayloads();
        assertThat(payloads.get("m total global"))
                .isEqualTo("{\"min\":%s,\"max\":%s,\"newest\":\"b\",\"largest\":\"%s\"}".formatted(min, max, earlier));
        assertThat(payloads.get("byTime total global")).contains("\"b\"");
        assertThat(payloads.get("byNumber total global")).contains("\"a\"");
    }
}
