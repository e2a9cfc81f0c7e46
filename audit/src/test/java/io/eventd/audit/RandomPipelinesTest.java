package io.eventd.audit;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.eventd.aggregator.restore.RestoreOptions;
import io.eventd.audit.report.AuditReport;
import io.eventd.audit.report.Discrepancy.CheckedOutput;
import io.eventd.audit.scope.AuditOptions;
import io.eventd.core.config.Pipeline;
import io.eventd.core.plan.PipelinePlan;
import io.eventd.kafka.TopicAdmin;
import io.eventd.testing.SharedServices;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * The output of random pipelines on random events matches the reference model. {@code -Daudit.seeds=5-99} selects other
 * seeds.
 */
class RandomPipelinesTest {
    private static final int BURST_SIZE = 200;

    /** The pipelines of greater seeds have tables, lookups, joins and sequences. */
    private static final int MAX_STATELESS_SEED = 4;

    /** Seed 6 has keyed steps, and reprocesses its input with a changed file. */
    static IntStream seeds() {
        return SeededRandom.parseSeedRange("6-6");
    }

    @ParameterizedTest(name = "seed {0}")
    @ValueSource(ints = {1, 2, 3, 4, 5})
    @Tag("slow")
    void matchesReferenceModelWithMoreSeeds(int seed) {
        matchesReferenceModelAcrossRescaleAndUpgrade(seed);
    }

    @ParameterizedTest(name = "seed {0}")
    @MethodSource("seeds")
    void matchesReferenceModelAcrossRescaleAndUpgrade(int seed) {
        SeededRandom random = new SeededRandom(seed);
        RandomPipelineGenerator generator =
                new RandomPipelineGenerator("random" + seed, seed > MAX_STATELESS_SEED, random);
        Pipeline pipeline = SharedServices.withSharedAddresses(generator.buildPipeline());
        TopicAdmin.createInputTopics(pipeline, RandomEventProducer.PARTITION_COUNT);
        try (RandomEventProducer events = new RandomEventProducer(pipeline, generator.unitMillis, random)) {
            events.sendBurst(BURST_SIZE);
            try (InProcessPipeline running = new InProcessPipeline(pipeline, 1 + seed % 3, RestoreOptions.NONE)) {
                running.awaitRecordsRead(events.committedCount());
                events.sendBurst(BURST_SIZE);
                assertAuditPasses(pipeline, generator);
                events.sendBurst(BURST_SIZE / 10);
            }
            events.sendBurst(BURST_SIZE);
            Restart restart = prepareRestart(seed, pipeline, generator, events);
            try (InProcessPipeline running = new InProcessPipeline(
                    restart.pipeline(), 1 + (seed + 1 + seed / 3 % 2) % 3, restart.restoreOptions())) {
                running.awaitRecordsRead(events.committedCount());
                if (PipelinePlan.of(restart.pipeline()).maxOutOfOrderMillis() <= 1000) {
                    long readAtMillis = System.currentTimeMillis();
                    running.awaitCheckpoint(progress -> progress.writtenAtMillis() > readAtMillis + 2500
                            || progress.inputs().stream()
                                    .allMatch(input -> input.idleAdvance() != null
                                            && input.idleAdvance().wallClock() > readAtMillis));
                }
                if (random.nextChance(25)) {
                    events.sendEventAheadOfWallClock();
                }
                events.sendBurst(BURST_SIZE / 2);
                running.awaitRecordsRead(events.committedCount());
                running.awaitCheckpoint(progress -> progress.backfills().isEmpty());
                AuditReport report = assertAuditPasses(pipeline, generator);
                assertThat(report.recordsRead()).isEqualTo(events.committedRecordCount());
                assertThat(report.getVerifiedCount(CheckedOutput.RESULTS)).isGreaterThan(20);
                assertThat(report.getVerifiedCount(CheckedOutput.DEAD_LETTERS)).isGreaterThan(20);
                assertThat(report.getVerifiedCount(CheckedOutput.REDIS)).isGreaterThan(20);
                System.out.println("Seed " + seed + ": " + report);
            }
        }
    }

    private record Restart(Pipeline pipeline, RestoreOptions restoreOptions) {}

    /**
     * Selects by seed: an unchanged file, an upgrade, reprocessing, or a rollback of an upgrade.
     */
    private static Restart prepareRestart(
            int seed, Pipeline pipeline, RandomPipelineGenerator generator, RandomEventProducer events) {
        RestoreOptions reset = new RestoreOptions(true, false, null, null);
        return switch (seed % 4) {
            case 0 -> new Restart(pipeline, RestoreOptions.NONE);
            case 1 -> new Restart(mutatePipeline(generator), reset);
            case 2 -> new Restart(mutatePipeline(generator), new RestoreOptions(true, true, null, null));
            default -> {
                String savepoint = InProcessPipeline.takeSavepoint(pipeline);
                events.sendBurst(BURST_SIZE / 2);
                try (InProcessPipeline abandoned = new InProcessPipeline(mutatePipeline(generator), 2, reset)) {
                    abandoned.awaitRecordsRead(events.committedCount());
                }
                events.sendBurst(BURST_SIZE / 10);
                yield new Restart(pipeline, new RestoreOptions(true, false, savepoint, null));
            }
        };
    }

    private static Pipeline mutatePipeline(RandomPipelineGenerator generator) {
        return SharedServices.withSharedAddresses(generator.mutatePipeline());
    }

    /** Uses a sort buffer so small that every sort spills. */
    private static AuditReport assertAuditPasses(Pipeline pipeline, RandomPipelineGenerator generator) {
        AuditReport report = Auditor.audit(pipeline, AuditOptions.defaults().withSortBufferBytes(64 << 10));
        assertTrue(report.passed(), () -> report + "\n" + String.join("\n", generator.generatedFiles));
        return report;
    }
}
