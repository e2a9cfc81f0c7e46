package io.eventd.engine.graph;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.entry;

import io.eventd.core.pipelinefile.PipelineFile;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** Trailing windows over derived streams, and over more distinct values than one update holds on the heap. */
class TrailingInputTest {
    @Test
    void countsRowsOfKeyedOperatorsAndTheirCorrections() {
        String yaml = """
                name: p
                sources:
                  orders: {topics: o, time: {field: t, unit: s, lateness: 1h}}
                  payments: {topics: p, time: {field: t, unit: s, lateness: 1h}}
                  fees: {topics: f, key: method}
                streams:
                  paid: {from: orders, join: {pay: {from: payments, match: id = pay.id, within: 30s}}}
                  charged: {from: paid, lookup: {fee: {table: fees, key: pay.method}}}
                  lines: {from: orders, unnest: {item: items}, lookup: {fee: {table: fees, key: item}}}
                metrics:
                  c: {from: charged, window: {last: 1m}, values: {n: count(*), max: max(fee.amount) over (last 50s)}}
                  l: {from: lines, window: {last: 1m}, values: {sum: sum(fee.amount), last: "recent(item, 2)"}}
                """;
        StageTestHarness harness = new StageTestHarness(PipelineFile.parse(yaml, "p.yaml", Map.of()), 2);
        for (int id = 1; id <= 10; id++) {
            harness.sendRecord("f", 0, null, "{\"method\":%d,\"amount\":%d}".formatted(id, 20 - id), 0);
            harness.sendEvent("o", 0, "{\"t\":%1$d,\"id\":%1$d,\"items\":[%1$d,1]}".formatted(id));
        }
        assertThat(readPayloadsAt(harness, 50))
                .containsExactly(
                        entry("c current global", "{\"n\":10,\"max\":null}"),
                        entry("l current global", "{\"sum\":335,\"last\":[1,10]}"));

        for (int id = 1; id <= 10; id++) {
            harness.sendEvent("p", 0, "{\"t\":%1$d,\"id\":%1$d,\"method\":%1$d}".formatted(id));
        }
        assertThat(readPayloadsAt(harness, 54)).containsEntry("c current global", "{\"n\":10,\"max\":16}");
        assertThat(readPayloadsAt(harness, 70))
                .containsExactly(
                        entry("c current global", "{\"n\":1,\"max\":null}"),
                        entry("l current global", "{\"sum\":29,\"last\":[1,10]}"));
        assertThat(readPayloadsAt(harness, 71)).isEmpty();
    }

    @Test
    void addsAndExpiresLargeDistinctSetInParts() {
        String metric = "m: {window: {last: 1m}, values: {n: count(distinct k)}}";
        StageTestHarness harness = new StageTestHarness(StageTestHarness.parsePipeline("", metric), 1);
        String padding = "x".repeat(4000);
        for (int index = 0; index < 6000; index++) {
            harness.sendEvent(0, "{\"t\":" + (1 + index / 5500) + ",\"k\":\"" + index + padding + "\"}");
        }
        assertThat(readPayloadsAt(harness, 10)).containsExactly(entry("m current global", "{\"n\":6000}"));
        assertThat(readPayloadsAt(harness, 62)).containsExactly(entry("m current global", "{\"n\":500}"));
        assertThat(readPayloadsAt(harness, 63)).isEmpty();
        assertThat(harness.output.results).hasSize(3);
        assertThat(harness.countTables()).isZero();
    }

    private static Map<String, String> readPayloadsAt(StageTestHarness harness, long second) {
        harness.setWallClockTime(second * 1000);
        harness.drainOutput();
        return harness.readLatestPayloads();
    }
}
