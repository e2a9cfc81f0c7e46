package io.eventd.audit;

import static io.eventd.audit.ReferenceModelRunner.T0;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.eventd.audit.explain.ExplainQuery;
import io.eventd.audit.explain.ExplainQuery.WindowChoice;
import io.eventd.audit.explain.Explanation;
import io.eventd.audit.report.CheckResult;
import io.eventd.audit.report.UnverifiableReason;
import io.eventd.audit.scope.InputRetention;
import io.eventd.audit.trace.RowOutcome;
import io.eventd.core.config.Pipeline;
import io.eventd.core.pipelinefile.PipelineFile;
import io.eventd.core.plan.MetricNode;
import io.eventd.core.plan.PipelinePlan;
import io.eventd.core.result.MetricRecord;
import io.eventd.core.upgrade.BackfillRequest;
import io.eventd.engine.graph.StageTestHarness;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

class ExplainerTest {
    private static final String SOURCE = """
            name: shop
            source:
              topics: [in]
              time: {field: t, out-of-order: 1s, lateness: 5s}
              dedupe: {fields: [id], within: 10m}
            """;

    private final List<String> events = new ArrayList<>();
    private InMemoryAudit audit;

    @Test
    void listsEveryOutcomeOfOneGroupAndWindow() {
        startPipeline(SOURCE + """
                streams: {real: {where: not test}}
                metrics: {m: {from: real, where: v <> 0, by: [k], window: 1m, values: {s: sum(v)}}}
                """);
        sendEvent(1, "'id':1,'k':'a:b','v':5,'test':false");
        sendEvent(1, "'id':1,'k':'a:b','v':5,'test':false");
        sendEvent(2, "'id':2,'k':'a:b','v':0,'test':false");
        sendEvent(3, "'id':3,'k':'a:b','v':7,'test':true");
        sendEvent(4, "'id':4,'k':'a:b','v':'x','test':false");
        sendEvent(5, "'id':5,'k':'other','v':1,'test':false");
        sendEvent(6, "malformed");
        sendEvent(90, "'id':6,'k':'a:b','v':1,'test':false");
        sendEvent(7, "'id':7,'k':'a:b','v':9,'test':false");
        closeWindows();

        for (String group : List.of("a:b", "a%3Ab")) {
            Explanation explanation = explainResult(group, 30);

            assertThat(events)
                    .containsExactly(
                            "0 counted {k:a:b,v:5}",
                            "1 duplicate {k:a:b,v:5}",
                            "2 filtered where on v {k:a:b,v:0}",
                            "3 filtered where on test {k:a:b,v:7}",
                            "4 rejected bad-value {k:a:b,v:x}",
                            "8 rejected late {k:a:b,v:9}");
            assertThat(explanation.published().payload()).isEqualTo("{\"s\":5}");
            assertThat(explanation.comparison()).isEqualTo(CheckResult.Match.VERIFIED);
            assertThat(explanation.unassignedCount()).isOne();
            assertThat(explanation.inputDeleted()).isFalse();
        }
    }

    @Test
    void listsTheEventsThatNeverReachAJoin() {
        startPipeline(SOURCE + """
                streams:
                  orders: {where: type = 'order'}
                  payments: {where: type = 'payment'}
                  paid: {from: orders, join: {p: {from: payments, match: k = p.k, within: 10s}}}
                metrics: {m: {from: paid, by: [k], values: {s: sum(p.v)}}}
                """);
        sendEvent(1, "'id':1,'k':'a','type':'order'");
        sendEvent(1, "'id':1,'k':'a','type':'order'");
        sendEvent(2, "'id':2,'k':'a','type':'payment','v':4");
        sendEvent(60, "'id':3,'k':'b','type':'order'");
        sendEvent(3, "'id':4,'k':'a','type':'order'");
        closeWindows();

        assertThat(explainResult("a", 0).published().payload()).isEqualTo("{\"s\":4}");
        assertThat(events)
                .containsExactly(
                        "0 counted {k:a,p.v:4}",
                        "1 duplicate {k:a}",
                        "2 filtered where on type {k:a}",
                        "4 rejected late {k:a}");
    }

    @Test
    void listsOneEntryOrAllOfARanking() {
        startPipeline(SOURCE + "metrics: {m: {by: [k], window: 1m, values: {n: count(*)}, top: {n: 1, by: n}}}");
        sendEvent(1, "'id':1,'k':'a'");
        sendEvent(2, "'id':2,'k':null");
        closeWindows();

        explainResult("global", 0);
        assertThat(events).containsExactly("0 counted {k:a}", "1 counted {k:null}");
        assertThat(explainResult("(null)", 0).comparison()).isEqualTo(CheckResult.Match.VERIFIED);
        assertThat(events).containsExactly("1 counted {k:null}");
    }

    @Test
    void countsARepairedEventAfterItsBackfill() {
        startPipeline(SOURCE + "metrics: {m: {values: {s: sum(v)}}}");
        sendEvent(1, "'id':1,'v':'EUR 7'");
        audit.completeCheckpoint();
        audit.storeRepair(0, TestRecord.ofEvent("in", 0, 1, "'id':1,'v':7"));
        audit.startBackfill(new BackfillRequest(List.of("m"), null, BackfillRequest.OnMissingInput.FAIL), 1);
        audit.harness.readBackfills(100);
        IntStream.range(0, 6).forEach(_ -> audit.completeCheckpoint());

        assertThat(explainResult("global", 0).published().payload()).isEqualTo("{\"s\":7}");
        assertThat(events).containsExactly("0 counted {v:7}");
    }

    @Test
    void reportsDeletedInputAndAWrongResult() {
        startPipeline(SOURCE + "metrics: {m: {values: {s: sum(v)}}}");
        sendEvent(1, "'v':1");
        sendEvent(2, "'v':2");
        sendEvent(50, "'v':3");
        audit.completeCheckpoint();
        audit.records.removeFirst();
        assertThat(explainResult("global", 0).comparison()).isInstanceOf(CheckResult.Mismatch.class);

        audit.retention = new InputRetention(Map.of("in", T0 + 10_000), Set.of());
        Explanation explanation = explainResult("global", 0);

        assertThat(explanation.inputDeleted()).isTrue();
        assertThat(explanation.comparison()).isEqualTo(new CheckResult.Unverifiable(UnverifiableReason.INPUT_DELETED));
        assertThat(events).containsExactly("1 undetermined earlier input is deleted {v:2}", "2 counted {v:3}");
        assertThatThrownBy(() -> explainResult("a", 0)).hasMessageContaining("have the form global");
    }

    /** The counted events of a result must add up to its published {@code events}, in every kind of pipeline. */
    @Tag("slow")
    @ParameterizedTest(name = "seed {0}")
    @MethodSource("seeds")
    void agreesWithThePublishedResults(int seed) {
        SeededRandom random = new SeededRandom(seed);
        RandomPipelineGenerator generator = new RandomPipelineGenerator("random", true, random);
        runRandomPipeline(generator, seed % 2 == 0, random);
        Map<List<Object>, MetricRecord> lastVersions = new LinkedHashMap<>();
        audit.harness.output.results.forEach(result -> lastVersions.put(
                Arrays.asList(result.metric(), result.dimensionValue(), result.windowStart()), result));
        Pipeline pipeline = audit.harness.job().pipeline();
        int verifiedCount = 0;
        for (MetricNode node : PipelinePlan.of(pipeline).metrics()) {
            List<MetricRecord> results = lastVersions.values().stream()
                    .filter(result -> result.metric().equals(node.metric().name()) && result.payload() != null)
                    .toList();
            for (int sampleIndex = 0; sampleIndex < Math.min(2, results.size()); sampleIndex++) {
                MetricRecord result = results.get(random.nextIntInclusive(0, results.size() - 1));
                Explanation explanation = audit.explainResult(
                        new ExplainQuery(
                                result.metric(),
                                result.dimensionValue(),
                                new WindowChoice.At(Objects.requireNonNullElse(result.windowStart(), 0L))),
                        _ -> {});
                String description = result + "\n" + explanation + "\n" + String.join("\n", generator.generatedFiles);
                assertThat(explanation.comparison()).as(description).isNotInstanceOf(CheckResult.Mismatch.class);
                if (explanation.comparison() == CheckResult.Match.VERIFIED) {
                    verifiedCount++;
                    assertThat(explanation.published()).as(description).isEqualTo(result);
                    // The published count includes retractions, and that of a trailing result may be outdated.
                    if (!node.input().retracts() && !result.isTrailing()) {
                        assertThat(explanation.getEventCount(RowOutcome.COUNTED))
                                .as(description)
                                .isEqualTo(result.events());
                    } else {
                        assertThat(explanation.getEventCount(RowOutcome.COUNTED))
                                .as(description)
                                .isPositive();
                    }
                }
            }
        }
        assertThat(verifiedCount).isPositive();
    }

    @Test
    void listsOnlyTheEventsInsideATrailingWindow() {
        startPipeline(SOURCE + "metrics: {m: {window: {last: 1m, step: 1s}, values: {s: sum(v)}}}");
        sendEvent(1, "'v':1");
        sendEvent(100, "'v':2");
        audit.sendEvent("in", 1, 100, "'v':4");
        audit.completeCheckpoint();

        assertThat(explainResult("global", 0).published().payload()).isEqualTo("{\"s\":6}");
        assertThat(events).containsExactly("1 counted {v:2}", "0 counted {v:4}");
    }

    static IntStream seeds() {
        return SeededRandom.parseSeedRange("1-4");
    }

    private void runRandomPipeline(RandomPipelineGenerator generator, boolean upgrades, SeededRandom random) {
        Pipeline pipeline = generator.buildPipeline();
        RandomEventGenerator input =
                new RandomEventGenerator(pipeline, StageTestHarness.PARTITION_COUNT, generator.unitMillis, 0, random);
        audit = new InMemoryAudit(pipeline, input.generateTableSnapshots(), 1);
        StageTestHarness harness = audit.harness;
        harness.withholdProvisionalTime();
        for (int checkpoint = 0; checkpoint < 30; checkpoint++) {
            input.generateRecords(random.nextIntInclusive(0, 30), input.choosePartitions())
                    .forEach(audit::sendRecord);
            harness.setFullyReadTime(input.streamTime());
            harness.readBackfills(100);
            audit.completeCheckpoint();
            if (upgrades && checkpoint == 10) {
                audit.upgradePipeline(generator.mutatePipeline(), 1);
            }
        }
        harness.drainOutput();
    }

    private void startPipeline(String yaml) {
        audit = new InMemoryAudit(PipelineFile.parse(yaml, "shop.yaml", Map.of()), List.of(), 1);
    }

    private void sendEvent(long second, String fields) {
        audit.sendEvent("in", 0, second, fields);
    }

    private void closeWindows() {
        for (int partition = 0; partition < StageTestHarness.PARTITION_COUNT; partition++) {
            audit.sendEvent("in", partition, 100, "'k':'last','v':1,'test':false");
        }
        IntStream.range(0, 3).forEach(_ -> audit.completeCheckpoint());
    }

    private Explanation explainResult(String group, long second) {
        events.clear();
        return audit.explainResult(
                new ExplainQuery("m", group, new WindowChoice.At(T0 + second * 1000)),
                event -> events.add("%d %s %s %s"
                        .formatted(event.offset(), event.outcome().label(), event.reason(), event.fields())
                        .replace("  ", " ")
                        .replace("\"", "")));
    }
}
