package io.eventd.engine.graph;

import static org.assertj.core.api.Assertions.assertThat;

import io.eventd.core.pipelinefile.PipelineFile;
import java.util.Map;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Corrections that pass through several keyed operators. */
class OperatorChainTest {
    private static final int ORDER_COUNT = 20;

    /** The lookup's key changes with the match, so a corrected row can reach the sequence before the retraction. */
    @ParameterizedTest
    @ValueSource(ints = {1, 3})
    void sequenceAcceptsCorrectedRowBeforeItsRetraction(int parallelism) {
        String yaml = """
                name: p
                sources:
                  orders: {topics: o, time: {field: t, unit: s, lateness: 1h}}
                  payments: {topics: p, time: {field: t, unit: s, lateness: 1h}}
                  fees: {topics: f, key: method}
                streams:
                  paid: {from: orders, join: {pay: {from: payments, match: id = pay.id, within: 30s}}}
                  charged:
                    from: paid
                    lookup: {fee: {table: fees, key: pay.method}}
                    sequence: {by: user}
                    fields: {index: row_number()}
                metrics:
                  m: {from: charged, values: {n: count(*), indexes: sum(index), fees: sum(fee.amount)}}
                """;
        StageTestHarness harness = new StageTestHarness(PipelineFile.parse(yaml, "p.yaml", Map.of()), parallelism);
        for (int id = 1; id <= ORDER_COUNT; id++) {
            harness.sendRecord("f", 0, null, "{\"method\":%d,\"amount\":2}".formatted(id), 0);
            harness.sendEvent("o", 0, "{\"t\":%1$d,\"id\":%1$d,\"user\":1}".formatted(id));
        }
        harness.drainOutput();
        assertThat(harness.readLatestPayloads())
                .containsEntry("m total global", "{\"n\":20,\"indexes\":210,\"fees\":null}");

        for (int id = 1; id <= ORDER_COUNT; id++) {
            harness.sendEvent("p", 0, "{\"t\":%1$d,\"id\":%1$d,\"method\":%1$d}".formatted(id));
        }
        harness.drainOutput();

        assertThat(harness.readLatestPayloads())
                .containsEntry("m total global", "{\"n\":20,\"indexes\":210,\"fees\":40}");
    }
}
