package io.eventd.core.upgrade;

import static io.eventd.core.upgrade.PlannerFixture.FORMATS;
import static io.eventd.core.upgrade.PlannerFixture.parse;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.eventd.core.FatalException;
import io.eventd.core.config.Pipeline;
import io.eventd.core.journal.DefinitionEpoch;
import io.eventd.core.journal.DefinitionHistory;
import io.eventd.core.journal.MetricVersion;
import io.eventd.core.journal.OffsetRange;
import io.eventd.core.stored.JournalCodec;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Upgrades of pipelines with several sources and streams. */
class UpgradePlannerTest {
    private static final String SHOP = """
            name: p
            sources:
              orders: {topics: o, fields: {at: ts, rate: fx, tax: 0.2}, time: {field: at}}
              refunds: {topics: r, format: avro, registry: {url: 'http://old', token: hunter2}, fields: {total: -amount}}
            streams:
              lines: {from: orders, unnest: {item: items}, fields: {cost: item.price * rate, n: 1}, where: item.price > 0}
            metrics:
              revenue: {from: lines, window: 1m, values: {s: sum(cost)}}
              units: {from: lines, window: 1m, values: {cost: count(*), twice: cost * 2}}
              taxed: {from: orders, window: 1m, values: {n: count(*) filter (where tax > 0)}}
              net: {from: [orders, refunds], window: 1m, values: {s: sum(total)}}
            """;

    @Test
    void keepsStateWhenSourceMovesToSources() {
        String before = "{name: p, source: {topics: o}, metrics: {m: {values: {n: count(*)}}}}";
        String after = before.replace("source: {topics: o}", "sources: {orders: {topics: o}}");

        assertThat(listSteps(planUpgrade(before, after)))
                .containsExactly(
                        "sources.orders: renamed from source; all state is kept",
                        "m: same semantics; all state is kept");
        assertThat(computeDigest(after)).isEqualTo(computeDigest(before));
    }

    @ParameterizedTest
    @CsvSource(delimiterString = "=>", textBlock = """
            orders => purchases
            lines => rows
            [orders, refunds] => [refunds, orders]
            rate: fx, tax: 0.2 => tax: 0.2, rate: (fx)
            n: 1} => n: 2}
            http://old => http://new
            """)
    void keepsStateAfterChangeWithoutEffect(String oldText, String newText) {
        String changed = SHOP.replace(oldText, newText);

        assertThat(planUpgrade(SHOP, changed).definitions().currentEpoch().metricVersions())
                .extracting(MetricVersion::generation)
                .containsExactly(1, 1, 1, 1);
        assertThat(computeDigest(changed)).isEqualTo(computeDigest(SHOP));
    }

    @ParameterizedTest
    @CsvSource(delimiterString = "=>", textBlock = """
            rate: fx => rate: fx2 => revenue => field rate of orders
            tax: 0.2 => tax: 0.1 => taxed => field tax of orders
            -amount => amount => net => field total of refunds
            item.price > 0 => item.price > 1 => revenue units => where of lines
            , where: item.price > 0} => } => revenue units => where of lines
            item: items => item: parts => revenue units => unnest of lines
            taxed: {from: orders => taxed: {from: refunds => taxed => its sources
            """)
    void changesExactlyTheDependentMetrics(String oldText, String newText, String metrics, String cause) {
        String changed = SHOP.replace(oldText, newText);
        UpgradePlan plan = planUpgrade(SHOP, changed);

        assertThat(plan.steps())
                .filteredOn(step -> step.effect().contains("generation"))
                .allMatch(step -> step.effect().startsWith("changed by " + cause + ";"))
                .extracting(UpgradePlan.Step::subject)
                .containsExactly(metrics.split(" "));
        assertThat(computeDigest(changed)).isNotEqualTo(computeDigest(SHOP));
    }

    @Test
    void addsAndRemovesSourceWithoutChangingOtherMetrics() {
        String smaller = SHOP.replaceAll("(?m)^  (refunds|net):.*\n", "");

        assertThat(planUpgrade(smaller, SHOP).steps())
                .extracting(UpgradePlan.Step::subject)
                .containsExactly("sources.refunds", "net", "backfill");
        assertThat(planUpgrade(SHOP, smaller).steps())
                .extracting(UpgradePlan.Step::subject)
                .containsExactly("sources.refunds", "net");
    }

    @Test
    void backfillsMetricThatLosesASource() {
        UpgradePlan plan =
                planUpgrade(SHOP, SHOP.replaceAll("(?m)^  refunds:.*\n", "").replace(", refunds]", "]"));

        DefinitionEpoch epoch = plan.approve(false).currentEpoch();
        assertThat(epoch.metricVersions()).extracting(MetricVersion::generation).containsExactly(1, 1, 1, 2);
        assertThat(epoch.findNewBackfill().orElseThrow().ranges()).containsExactly(new OffsetRange("o", 0, 0, 100));
    }

    @Test
    void needsNoBackfillForMetricOfAddedSource() {
        String smaller = SHOP.replaceAll("(?m)^  (refunds|net):.*\n", "");

        assertThat(planUpgrade(smaller, SHOP.replace("[orders, refunds]", "refunds"))
                        .definitions()
                        .currentEpoch()
                        .listBackfills())
                .isEmpty();
    }

    @ParameterizedTest
    @CsvSource(delimiterString = "=>", textBlock = """
            at: ts => at: ts2 => sources.orders.fields.at changed
            topics: r => topics: r2 => topic r was removed
            """)
    void rejectsIncompatibleSourceChange(String oldText, String newText, String message) {
        assertThatThrownBy(() -> planUpgrade(SHOP, SHOP.replace(oldText, newText)))
                .isInstanceOf(FatalException.class)
                .hasMessageContaining(message);
    }

    @Test
    void rejectsTopicThatMovesBetweenSources() {
        assertThatThrownBy(() -> planUpgrade(
                        SHOP.replace("topics: o", "topics: [o, x]"), SHOP.replace("topics: r", "topics: [r, x]")))
                .hasMessageStartingWith("Incompatible source change: topic x moved to another source.");
    }

    @Test
    void takesRegistrySettingsFromThePipelineFileOnly() {
        DefinitionHistory history = DefinitionHistory.createInitial(parse(SHOP));
        Pipeline moved = parse(SHOP.replace("http://old", "http://new"));

        assertThat(JournalCodec.encode(history)).asString(UTF_8).doesNotContain("hunter2", "http://old");
        assertThat(history.currentEpoch().matchesPipeline(moved)).isTrue();
        assertThat(history.currentEpoch().withRegistriesOf(moved).sources()).isEqualTo(moved.sources());
    }

    private static UpgradePlan planUpgrade(String oldYaml, String newYaml) {
        PlannerFixture fixture = new PlannerFixture(oldYaml);
        UpgradePlan plan = UpgradePlanner.planResume(parse(newYaml), fixture.takeSnapshot(), fixture.createContext());
        fixture.apply(plan);
        return plan;
    }

    private static List<String> listSteps(UpgradePlan plan) {
        return plan.steps().stream().map(Object::toString).toList();
    }

    private static String computeDigest(String yaml) {
        return SemanticFingerprint.digestPipeline(parse(yaml), FORMATS);
    }
}
