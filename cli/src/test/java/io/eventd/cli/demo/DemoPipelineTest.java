package io.eventd.cli.demo;

import static org.assertj.core.api.Assertions.assertThat;

import io.eventd.core.config.Metric;
import io.eventd.core.config.Pipeline;
import io.eventd.core.pipelinefile.PipelineFile;
import io.eventd.core.plan.PipelinePlan;
import java.io.IOException;
import java.time.Duration;
import java.util.Map;
import org.junit.jupiter.api.Test;

class DemoPipelineTest {
    @Test
    void readsGeneratedTopicsAndKeepsWindowsForOneDay() throws IOException {
        Pipeline pipeline = PipelineFile.parse(
                DemoPipeline.readYaml("http://127.0.0.1:1/alerts"), DemoPipeline.FILE_NAME, Map.of());

        assertThat(PipelinePlan.of(pipeline).inputTopics())
                .containsExactly(DemoPipeline.ORDERS_TOPIC, DemoPipeline.ASSETS_TOPIC);
        assertThat(pipeline.metrics())
                .filteredOn(metric -> metric.window().hasBounds())
                .map(Metric::ttl)
                .containsOnly(Duration.ofDays(1));
        assertThat(pipeline.targets()).hasSize(1);
    }
}
