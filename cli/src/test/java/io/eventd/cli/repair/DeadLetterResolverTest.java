package io.eventd.cli.repair;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.eventd.core.config.Metric;
import io.eventd.core.config.Pipeline;
import io.eventd.core.journal.Backfill;
import io.eventd.core.journal.BackfillScope;
import io.eventd.core.journal.CheckpointProgress;
import io.eventd.core.journal.DefinitionEpoch;
import io.eventd.core.journal.DefinitionHistory;
import io.eventd.core.journal.EventCounters;
import io.eventd.core.journal.MetricVersion;
import io.eventd.core.journal.OffsetRange;
import io.eventd.core.journal.OperatorMetadata;
import io.eventd.core.pipelinefile.PipelineFile;
import io.eventd.core.plugin.Model;
import io.eventd.core.repair.Repair;
import io.eventd.core.repair.RepairIndex;
import io.eventd.core.result.DeadLetter;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import tools.jackson.databind.json.JsonMapper;

class DeadLetterResolverTest {
    private static final String VALID_EVENT = "{\"t\":70000,\"v\":7}";
    private static final String BAD_EVENT = "{\"t\":70000,\"v\":\"EUR 7\"}";
    private static final long ALL_TIME = CheckpointProgress.MIN_TIME;

    private final List<DefinitionEpoch> epochs = new ArrayList<>(
            DefinitionHistory.createInitial(createPipeline("sum(v)")).epochs());
    private RepairIndex repairs = RepairIndex.EMPTY;
    private long repairCount;

    @Test
    void lateEventIsResolvedByAnyBackfillThatCoveredItsWindow() {
        DeadLetter late = createDeadLetter(VALID_EVENT, "\"reason\":\"late\"");
        addBackfill("sum(v)", 120_001);
        assertThat(createResolver().isResolved(late)).isFalse();
        addBackfill("sum(v)", 120_000);
        assertThat(createResolver(epochs.getLast().firstCheckpointId() - 1).isResolved(late))
                .as("before the backfill is complete")
                .isFalse();
        assertThat(createResolver().isResolved(late)).isTrue();
        addBackfill("sum(v)", 600_000);
        assertThat(createResolver().isResolved(late)).isTrue();
    }

    @Test
    void newestDefinitionDecides() {
        DeadLetter deadLetter = createDeadLetter(BAD_EVENT, "\"reason\":\"bad-value\"");
        addBackfill("sum(replace(v, 'EUR ', ''))", ALL_TIME);
        assertThat(createResolver().isResolved(deadLetter)).isTrue();
        addBackfill("sum(v)", ALL_TIME);
        assertThat(createResolver().isResolved(deadLetter)).isFalse();
    }

    @Test
    void backfillMustApplyTheLatestRepair() {
        DeadLetter deadLetter = createDeadLetter(BAD_EVENT, "\"reason\":\"bad-value\"");
        for (int revision = 1; revision <= 2; revision++) {
            addRepair();
            assertThat(createResolver().isResolved(deadLetter)).isFalse();
            addBackfill("sum(v)", ALL_TIME);
            assertThat(createResolver().isResolved(deadLetter)).isTrue();
        }
    }

    @Test
    void rowIsResolvedByARepairUnlessTheBackfillRejectsItAgain() {
        String properties = "\"reason\":\"bad-value\",\"stream\":\"s\"";
        DeadLetter row = createDeadLetter("{}", properties);
        addBackfill("sum(v)", ALL_TIME);
        assertThat(createResolver().isResolved(row)).isFalse();
        addRepair();
        addBackfill("sum(v)", ALL_TIME);
        DeadLetterResolver resolver = createResolver();
        assertThat(resolver.isResolved(row)).isTrue();
        resolver.addDeadLetter(createDeadLetter(
                "{}", properties + ",\"backfill\":" + epochs.getLast().firstCheckpointId()));
        assertThat(resolver.isResolved(row)).isFalse();
    }

    @Test
    void includesLaterMetricOnlyIfItsBackfillRejectsTheOriginalEvent() {
        DeadLetter deadLetter = createDeadLetter(BAD_EVENT, "\"reason\":\"bad-value\"", "removed");
        addBackfill("count(*)", ALL_TIME);
        assertThat(createResolver().listSkippingMetrics(deadLetter)).containsExactly("removed");
        addBackfill("sum(v)", ALL_TIME);
        addRepair();
        assertThat(createResolver().listSkippingMetrics(deadLetter)).containsExactly("removed", "m");
        assertThat(createResolver().isResolved(deadLetter)).isFalse();
        addBackfill("sum(v)", ALL_TIME);
        assertThat(createResolver().isResolved(deadLetter)).isTrue();
    }

    @Test
    void releasesItsModelsWhenClosed(@TempDir Path directory) throws IOException {
        Path file = Files.copy(Path.of("../examples/fraud-score/risk.onnx"), directory.resolve("risk.onnx"));
        // Protobuf's field 6 is the model's documentation. It gives the model a digest that no other test has open.
        Files.write(file, new byte[] {6 << 3 | 2, 1, 'r'}, StandardOpenOption.APPEND);
        String digest = Model.computeDigest(Files.readAllBytes(file));
        addBackfill(createPipeline("sum(predict('risk', v, v, v))", "models: {risk: '" + file + "'}"), ALL_TIME);

        try (DeadLetterResolver resolver = createResolver()) {
            assertThat(resolver.isResolved(createDeadLetter(VALID_EVENT, "\"reason\":\"late\"")))
                    .isTrue();
            // Releases the reference of the pipeline file.
            Model.findOpen(digest).orElseThrow().release();
            assertThat(Model.findOpen(digest)).isPresent();
        }
        assertThat(Model.findOpen(digest)).isEmpty();
    }

    private static Pipeline createPipeline(String value) {
        return createPipeline(value, "");
    }

    private static Pipeline createPipeline(String value, String modelsYaml) {
        return PipelineFile.parse("""
                name: p
                %s
                source: {topics: in, time: {field: t, unit: ms}}
                metrics: {m: {window: 1m, values: {s: "%s"}}}""".formatted(modelsYaml, value), "p.yaml", Map.of());
    }

    private static DeadLetter createDeadLetter(String value, String properties) {
        return createDeadLetter(value, properties, "m", "removed");
    }

    private static DeadLetter createDeadLetter(String value, String properties, String... metricNames) {
        return DeadLetter.parse("""
                {%s,"detail":"","metrics":%s,"topic":"in","partition":0,"offset":3,"timestamp":-1,"value":%s}""".formatted(
                        properties,
                        JsonMapper.shared().writeValueAsString(metricNames),
                        JsonMapper.shared().writeValueAsString(value))
                .getBytes(UTF_8));
    }

    private void addRepair() {
        String value = Base64.getEncoder().encodeToString(VALID_EVENT.getBytes(UTF_8));
        repairs = repairs.append(List.of(new Repair(
                "in", 0, 3, 0, (int) ++repairCount, new Repair.Correction(value, false, null, null, Map.of()))));
    }

    private void addBackfill(String value, long minWindowEnd) {
        addBackfill(createPipeline(value), minWindowEnd);
    }

    private void addBackfill(Pipeline pipeline, long minWindowEnd) {
        Metric metric = pipeline.metrics().getFirst();
        long id = 10L * epochs.size();
        MetricVersion version = MetricVersion.startingAfter(
                        ALL_TIME, metric, pipeline.getInput(metric), epochs.size() + 1)
                .withBackfill(
                        new Backfill(id, List.of(new OffsetRange("in", 0, 0, 4)), repairCount, false, List.of()),
                        new BackfillScope(minWindowEnd, 0, CheckpointProgress.MIN_TIME, null));
        epochs.add(new DefinitionEpoch(
                id - 1,
                id,
                List.of(),
                pipeline.sources(),
                List.of(),
                Map.of(),
                List.of(version),
                List.of(),
                OperatorMetadata.EMPTY));
    }

    private DeadLetterResolver createResolver() {
        return createResolver(epochs.getLast().firstCheckpointId());
    }

    private DeadLetterResolver createResolver(long checkpointId) {
        return new DeadLetterResolver(
                createPipeline("sum(v)"),
                new DefinitionHistory(0, Map.of(), epochs, Map.of(), false),
                new CheckpointProgress(
                        checkpointId, 0, List.of(), 0, Map.of(), List.of(), EventCounters.ZERO, Map.of(), List.of()),
                repairs,
                _ -> Optional.of(new ConsumerRecord<>("in", 0, 3, null, VALID_EVENT.getBytes(UTF_8))));
    }
}
