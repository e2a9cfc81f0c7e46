package io.eventd.audit;

import static org.assertj.core.api.Assertions.assertThat;

import io.eventd.audit.report.AuditReport;
import io.eventd.audit.report.Discrepancy.CheckedOutput;
import io.eventd.audit.report.UnverifiableReason;
import io.eventd.core.config.Metric;
import io.eventd.core.config.Pipeline;
import io.eventd.core.upgrade.BackfillRequest;
import io.eventd.engine.graph.StageTestHarness;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Random pipelines with tables, lookups, joins and sequences equal the reference model at every audited checkpoint, with
 * disordered and late events, restores, rescaling, quiet periods and backfills. {@code -Daudit.seeds=100-999} selects other seeds.
 */
class RandomOperatorsTest {
    private static final int CHECKPOINT_COUNT = 24;

    static IntStream seeds() {
        return SeededRandom.parseSeedRange("1-1");
    }

    /** In seed 6 a backfill reads several truncations of a table. */
    static IntStream backfillSeeds() {
        return SeededRandom.parseSeedRange("1-6");
    }

    @Test
    @Tag("slow")
    void matchesReferenceModelWithMoreSeeds() {
        IntStream.rangeClosed(2, 6).forEach(this::matchesReferenceModel);
    }

    @ParameterizedTest(name = "seed {0}")
    @MethodSource("seeds")
    void matchesReferenceModel(int seed) {
        runPipeline(seed, false, Set.of(UnverifiableReason.SKETCH_ERROR, UnverifiableReason.SESSION_REOPENED));
    }

    @ParameterizedTest(name = "seed {0}")
    @MethodSource("backfillSeeds")
    @Tag("slow")
    void matchesReferenceModelAcrossBackfills(int seed) {
        runPipeline(
                -seed,
                true,
                Set.of(
                        UnverifiableReason.SKETCH_ERROR,
                        UnverifiableReason.SESSION_REOPENED,
                        UnverifiableReason.OPERATOR_TIMING,
                        UnverifiableReason.BACKFILL_UNFINISHED,
                        UnverifiableReason.EARLIER_GENERATION));
    }

    private static void runPipeline(int seed, boolean upgrades, Set<UnverifiableReason> allowedReasons) {
        SeededRandom random = new SeededRandom(seed);
        RandomPipelineGenerator generator = new RandomPipelineGenerator("random", true, random);
        Pipeline pipeline = generator.buildPipeline();
        RandomEventGenerator events =
                new RandomEventGenerator(pipeline, StageTestHarness.PARTITION_COUNT, generator.unitMillis, 0, random);
        InMemoryAudit audit =
                new InMemoryAudit(pipeline, events.generateTableSnapshots(), random.nextIntInclusive(1, 3));
        StageTestHarness harness = audit.harness;
        harness.withholdProvisionalTime();
        int backfillCheckpoint = CHECKPOINT_COUNT / 3 + random.nextIntInclusive(1, 10);
        for (int checkpoint = 0; checkpoint < CHECKPOINT_COUNT; checkpoint++) {
            events.generateRecords(random.nextIntInclusive(0, 30), events.choosePartitions())
                    .forEach(audit::sendRecord);
            if (checkpoint > 0 && random.nextChance(20)) {
                harness.restartFromLastSnapshot(random.nextIntInclusive(1, 3));
            }
            // Tables are complete up to the stream time less their out-of-order, so no later version is late.
            harness.setFullyReadTime(events.streamTime());
            harness.readBackfills(random.nextIntInclusive(0, 60));
            boolean quiet = random.nextChance(12);
            harness.completeCheckpoint(
                    topic -> quiet && !harness.job().plan().getSource(topic).isTable(), _ -> true);
            if (random.nextChance(10)) {
                assertAuditPasses(audit, generator, allowedReasons);
            }
            if (upgrades && checkpoint == CHECKPOINT_COUNT / 3) {
                audit.upgradePipeline(generator.mutatePipeline(), random.nextIntInclusive(1, 3));
            } else if (upgrades && checkpoint == backfillCheckpoint) {
                List<String> names = harness.job().pipeline().metrics().stream()
                        .map(Metric::name)
                        .toList();
                audit.startBackfill(
                        new BackfillRequest(
                                random.sample(4, names),
                                random.nextChance(50) ? null : 0L,
                                BackfillRequest.OnMissingInput.FAIL),
                        random.nextIntInclusive(1, 3));
            }
        }
        harness.drainOutput();

        AuditReport report = assertAuditPasses(audit, generator, allowedReasons);
        assertThat(report.getVerifiedCount(CheckedOutput.RESULTS)).isPositive();
    }

    private static AuditReport assertAuditPasses(
            InMemoryAudit audit, RandomPipelineGenerator generator, Set<UnverifiableReason> allowedReasons) {
        AuditReport report = audit.runAudit();
        assertThat(report.passed()
                        && allowedReasons.containsAll(
                                report.unverifiableCounts().keySet()))
                .withFailMessage("%s%n%s", report, String.join("\n", generator.generatedFiles))
                .isTrue();
        return report;
    }
}
