package io.eventd.formats;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.eventd.core.config.Pipeline;
import io.eventd.core.metric.CompiledSource;
import io.eventd.core.pipelinefile.PipelineFile;
import io.eventd.core.plan.PipelinePlan;
import io.eventd.formats.MissingFieldDetector.MissingField;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class MissingFieldReportTest {
    @Test
    void omitsFieldsThatAnotherMemberOfUnionHas() {
        Pipeline pipeline = PipelineFile.parse("""
                name: p
                sources:
                  orders: {topics: orders}
                  refunds: {topics: refunds, fields: {net: -amont}}
                metrics:
                  union:
                    from: [orders, refunds]
                    by: [country, contry, reason]
                    values: {net: sum(net), tax: sum(tax)}
                  refunds: {from: refunds, values: {tax: sum(tax)}}
                """, "p.yaml", Map.of());
        Map<String, String> recordBySource = Map.of(
                "orders", "{\"country\":\"DE\",\"net\":1,\"tax\":1}", "refunds", "{\"amount\":1,\"reason\":\"late\"}");
        MissingFieldReport report = new MissingFieldReport(pipeline);
        for (CompiledSource source : CompiledSource.ofAll(PipelinePlan.of(pipeline))) {
            MissingFieldDetector detector = MissingFieldDetector.of(source);
            detector.addRecord(
                    recordBySource.getOrDefault(source.config().name(), "").getBytes(UTF_8), null);
            report.addFields(source.config(), detector.findMissingFields());
        }

        assertThat(report.listUnexpectedFields()).map(MissingField::field).containsOnly("contry", "amont", "tax");
    }

    @Test
    void checksUnnestedPathsAgainstSchema(@TempDir Path directory) throws IOException {
        Files.writeString(directory.resolve("order.proto"), """
                syntax = "proto3";
                message Order {
                  message Item { string sku = 1; int64 price = 2; repeated string tags = 3; }
                  repeated Item items = 1;
                }
                """);
        Pipeline pipeline = PipelineFile.read(Files.writeString(directory.resolve("p.yaml"), """
                name: p
                source: {topics: orders, format: protobuf, schema: order.proto}
                streams:
                  lines: {unnest: {item: items}}
                  tags: {from: lines, unnest: {tag: item.tags}}
                metrics:
                  revenue: {from: tags, by: [item.sku, tag], values: {total: sum(item.prise)}}
                """), Map.of());
        CompiledSource source = CompiledSource.ofAll(PipelinePlan.of(pipeline)).getFirst();
        MissingFieldReport report = new MissingFieldReport(pipeline);
        report.addFields(source.config(), MissingFieldDetector.of(source).findFieldsMissingFromSchema());

        assertThat(report.listUnexpectedFields())
                .map(MissingField::formatMessage)
                .containsExactly("the schema has no field items[0].prise; did you mean items[0].price?");
    }
}
