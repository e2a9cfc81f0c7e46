package io.eventd.core.plan;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.eventd.core.TestResources;
import io.eventd.core.config.Metric;
import io.eventd.core.config.Pipeline;
import io.eventd.core.journal.BackfillScope;
import io.eventd.core.journal.DefinitionEpoch;
import io.eventd.core.journal.MetricVersion;
import io.eventd.core.journal.OperatorMetadata;
import io.eventd.core.pipelinefile.PipelineFile;
import java.time.ZoneId;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class PipelinePlanTest {
    @Test
    void connectsMetricsToSourceWithoutDedupe() {
        Pipeline pipeline = TestResources.createPipeline("topics: t");
        SourceNode source = new SourceNode(pipeline.sources().getFirst());
        PipelinePlan plan = PipelinePlan.of(pipeline);
        assertThat(plan)
                .isEqualTo(new PipelinePlan(
                        List.of(source),
                        List.of(),
                        List.of(),
                        List.of(new MetricNode(pipeline.metrics().getFirst(), source)),
                        OperatorMetadata.EMPTY));
        assertThat(plan.findDedupe(source)).isEmpty();
    }

    @Test
    void insertsDedupeBetweenSourceAndMetrics() {
        Pipeline pipeline = TestResources.readPipelineWithAllSettings();
        PipelinePlan plan = PipelinePlan.of(pipeline);
        SourceNode source = plan.getSource("refunds");
        DedupeNode dedupe = new DedupeNode(source, List.of("id"), 600_000);
        assertThat(plan.operators()).containsExactly(dedupe);
        assertThat(plan.findDedupe(source)).contains(dedupe);
        assertThat(plan.metrics()).extracting(MetricNode::input).containsOnly(dedupe);
        assertThat(plan.findMetrics(source)).isEqualTo(pipeline.metrics());
        assertThat(plan.getTimeSettings("total").zone()).isEqualTo(ZoneId.of("Asia/Shanghai"));
    }

    @Test
    void includesDrainingVersionsInPlanOfEpoch() {
        Pipeline pipeline = TestResources.readPipelineWithAllSettings();
        Metric draining = pipeline.metrics().get(1);
        Metric current = pipeline.metrics().getFirst();
        List<MetricVersion> versions = List.of(
                new MetricVersion(draining, pipeline.getInput(draining), 1, 1, 0, 0, 1000, 0, null, BackfillScope.ALL),
                MetricVersion.startingAfter(1000, current, pipeline.getInput(current), 2));
        DefinitionEpoch epoch = DefinitionEpoch.createWithoutState(1, List.of(), pipeline, versions, List.of());
        assertThat(PipelinePlan.of(epoch).metrics())
                .extracting(MetricNode::metric)
                .containsExactly(draining, current);
        assertThat(epoch.applyTo(pipeline).metrics()).containsExactly(current);
    }

    @Test
    void resolvesLookupsPerSource() {
        Pipeline pipeline = PipelineFile.parse("""
                name: p
                sources:
                  orders: {topics: [orders, refunds], dedupe: {fields: id, within: 1m}}
                  clicks: {topics: clicks, time: {out-of-order: 1m}}
                metrics:
                  sales: {from: orders, values: {n: count(*)}}
                  views: {from: clicks, values: {n: count(*)}}
                """, "p.yaml", Map.of());
        PipelinePlan plan = PipelinePlan.of(pipeline);
        assertThat(plan.inputTopics()).containsExactly("orders", "refunds", "clicks");
        assertThat(plan.findMetrics(plan.getSource("clicks")))
                .extracting(Metric::name)
                .containsExactly("views");
        assertThat(plan.findDedupe(plan.getSource("clicks"))).isEmpty();
        assertThat(plan.getTimeSettings("views"))
                .isEqualTo(pipeline.sources().getLast().time());
        assertThat(plan.maxOutOfOrderMillis()).isEqualTo(60_000);
    }

    @Test
    void rejectsUnknownTopicAndMetric() {
        PipelinePlan plan = PipelinePlan.of(TestResources.createPipeline("topics: t"));
        assertThatThrownBy(() -> plan.getSource("other")).hasMessageContaining("topic other");
        assertThatThrownBy(() -> plan.getTimeSettings("other")).hasMessageContaining("metric named other");
    }
}
