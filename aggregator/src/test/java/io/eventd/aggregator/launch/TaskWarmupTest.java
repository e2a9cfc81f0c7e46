package io.eventd.aggregator.launch;

import static org.assertj.core.api.Assertions.assertThat;

import io.eventd.core.config.Pipeline;
import io.eventd.core.pipelinefile.PipelineFile;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A TaskManager logs a failed warm-up only at the debug level, so nothing else would report it. */
class TaskWarmupTest {
    @Test
    void completesWithoutServersAndLeavesNoFiles(@TempDir Path tempDirectory) throws IOException {
        Pipeline pipeline = PipelineFile.parse("""
                name: shop
                sources:
                  orders: {topics: [orders], format: avro, registry: {url: "http://127.0.0.1:1"}, dedupe: {fields: [id], within: 1h}}
                  refunds: {topics: [refunds], format: protobuf, registry: {url: "http://127.0.0.1:1"}}
                  customers: {topics: [customers], changelog: debezium, key: [id]}
                streams:
                  enriched: {from: orders, lookup: {customer: {table: customers, key: [userId]}}}
                  settled: {from: enriched, join: {refund: {from: refunds, match: id = refund.id, within: 1h}}}
                metrics:
                  revenue: {from: settled, by: [customer.tier], window: 1h, values: {total: sum(amount)}}
                """, "shop.yaml", Map.of());

        TaskWarmup.run(pipeline, tempDirectory);

        assertThat(tempDirectory).isEmptyDirectory();
    }
}
