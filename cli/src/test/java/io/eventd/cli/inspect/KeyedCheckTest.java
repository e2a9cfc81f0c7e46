package io.eventd.cli.inspect;

import static org.assertj.core.api.Assertions.assertThat;

import io.eventd.cli.load.InputFiles;
import io.eventd.core.config.Pipeline;
import io.eventd.core.pipelinefile.PipelineFile;
import io.eventd.core.plan.PipelinePlan;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What {@code check} reports for a pipeline with keyed operators. */
class KeyedCheckTest {
    private static final Pipeline PIPELINE = PipelineFile.parse("""
            name: p
            sources:
              orders: {topics: orders}
              payments: {topics: payments}
              products: {topics: products, key: sku, changelog: debezium}
            streams:
              paid: {from: payments, where: amount > 0}
              s:
                from: orders
                lookup: {product: {table: products, key: sku}}
                join: {pay: {from: paid, match: id = pay.id + 0, within: 15m, all: true}}
                sequence: {by: id}
                where: row_number() = 1
            metrics: {m: {from: s, values: {n: sum(product.price)}}}
            """, "p.yaml", Map.of());

    @TempDir
    Path directory;

    @Test
    void statesTheCostOfEachOperator() {
        assertThat(OperatorCostFormatter.formatCosts(PipelinePlan.of(PIPELINE)))
                .containsExactly(
                        "table products: stores 1 row for each key",
                        "lookup product of s: a row waits about 10 s for the table; stores 1 field of each version that a row may still need",
                        "join pay of s: a row waits up to 15 min for a match; stores the rows of both sides for 16 min; each match gives a row",
                        "sequence of s: stores each row for 70 s, and each key without limit, since expire is not set");
    }

    @Test
    void countsRowsAndInvalidKeysOfJoin() throws IOException {
        SampleCheck check =
                checkSample("payments", "{'id':1,'amount':5}", "{'id':2,'amount':0}", "{'id':'x','amount':5}");

        assertThat(check.matchCounts()).isEqualTo(Map.of("the other side of join pay of s", 1L));
        assertThat(check.rejections().getTotalCount()).isEqualTo(1);
    }

    @Test
    void countsUpsertsAndDeletionsOfTable() throws IOException {
        SampleCheck check =
                checkSample("products", "{'op':'c','after':{'sku':1,'price':2}}", "{'op':'d','before':{'sku':1}}");

        assertThat(check.matchCounts()).isEqualTo(Map.of("table products", 2L));
    }

    private SampleCheck checkSample(String topic, String... lines) throws IOException {
        Path file = Files.writeString(
                directory.resolve(topic + ".jsonl"), String.join("\n", lines).replace('\'', '"'));
        try (InputFiles files = InputFiles.open(List.of(file), PIPELINE)) {
            return SampleCheck.of(files.getInputs().getFirst());
        }
    }
}
