package io.eventd.chaos.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import io.eventd.core.config.Pipeline;
import io.eventd.core.config.SourceConfig;
import io.eventd.core.pipelinefile.PipelineFile;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class IsolatedPipelineConfigTest {
    private static final String YAML = """
            name: shop
            kafka:
              bootstrap: kafka.invalid:9092
              properties: {sasl.jaas.config: secret}
            redis: {uri: "redis://:secret@redis.invalid"}
            flink: {parallelism.default: 3, io.tmp.dirs: /srv/flink}
            source:
              topics: [orders]
              start: latest
            metrics:
              first: &shared
                where: version = 1.10 and note = 'a#b "c"'
                by: [no, "007"]
                values: {count: count(*)}
              second: *shared
            targets:
              search: {type: opensearch, url: "http://search.invalid"}
              pager: {type: webhook, url: "http://pager.invalid", token: secret, metrics: [first]}
            """;

    @TempDir
    Path directory;

    @Test
    void keepsMetricsAndRemovesDeploymentSettings() {
        String text = isolate(YAML);
        Pipeline copy = IsolatedPipelineConfig.parse(text);

        assertThat(text).doesNotContain("secret", "invalid", "/srv");
        assertThat(copy.metrics()).isEqualTo(IsolatedPipelineConfig.parse(YAML).metrics());
        assertThat(copy.kafka().bootstrap()).isEqualTo("127.0.0.1:1");
        assertThat(copy.redis().uri()).isEqualTo("redis://127.0.0.1:2");
        assertThat(copy.targets()).extracting(target -> target.http().url()).containsExactly("http://127.0.0.1:4");
        assertThat(copy.flink())
                .isEqualTo(Map.of("parallelism.default", "3", "execution.checkpointing.min-pause", "500ms"));
        assertThat(copy.sources().getFirst().start()).isInstanceOf(SourceConfig.Start.Earliest.class);
    }

    @Test
    void replacesRegistryAndCopiesSchemaFilesOfEachSource() throws IOException {
        Files.writeString(directory.resolve("parcel.proto"), "syntax = \"proto3\"; message Parcel { string sku = 1; }");
        Files.writeString(directory.resolve("shipment.proto"), """
                syntax = "proto3";
                import "parcel.proto";
                message Shipment { repeated Parcel parcels = 1; }
                """);
        String yaml = """
                name: shop
                sources:
                  refunds:
                    topics: [refunds]
                    format: avro
                    registry: {url: "https://registry.invalid", username: shop, password: secret}
                    start: latest
                  shipments: {topics: [shipments], format: protobuf, schema: shipment.proto, start: latest}
                metrics:
                  all: {from: [refunds, shipments], values: {count: count(*)}}
                """;

        String text = isolate(yaml);
        List<SourceConfig> sources = IsolatedPipelineConfig.parse(text).sources();

        assertThat(text).doesNotContain("secret", "invalid");
        assertThat(sources).map(SourceConfig::start).containsOnly(new SourceConfig.Start.Earliest());
        assertThat(sources.getFirst().findRegistry().orElseThrow().url()).hasToString("http://127.0.0.1:3");
        assertThat(sources.getLast().format())
                .isEqualTo(PipelineFile.parse(yaml, getFileName(), Map.of())
                        .sources()
                        .getLast()
                        .format());
    }

    private String isolate(String yaml) {
        return IsolatedPipelineConfig.create(
                        yaml, getFileName(), "http://127.0.0.1:3", "http://127.0.0.1:4", directory.resolve("copies"))
                .toYaml("127.0.0.1:1", Map.of(), "redis://127.0.0.1:2");
    }

    private String getFileName() {
        return directory.resolve("shop.yaml").toString();
    }
}
