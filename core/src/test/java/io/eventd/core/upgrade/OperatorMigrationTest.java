package io.eventd.core.upgrade;

import static io.eventd.core.journal.CheckpointProgress.MIN_TIME;
import static io.eventd.core.upgrade.PlannerFixture.HOUR;
import static io.eventd.core.upgrade.PlannerFixture.MINUTE;
import static io.eventd.core.upgrade.PlannerFixture.parse;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.eventd.core.FatalException;
import io.eventd.core.event.FieldPath;
import io.eventd.core.journal.OffsetRange;
import io.eventd.core.journal.OperatorMetadata;
import io.eventd.core.plan.KeyedOperatorNode;
import io.eventd.core.plan.PipelinePlan;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class OperatorMigrationTest {
    private static final String SHOP = """
            name: p
            sources:
              orders: {topics: [o]}
              payments: {topics: [p]}
              products: {topics: [t], key: [sku]}
              rates: {topics: [r], key: [currency], time: {field: t}}
            streams:
              settled: {from: orders, join: {pay: {from: payments, match: id = pay.id, within: 15m, before: 5m}}}
              lines: {from: orders, lookup: {product: {table: products, key: [sku]}}}
              priced: {from: orders, lookup: {fx: {table: rates, key: [currency]}}}
              retries: {from: payments, sequence: {by: [id]}, where: streak(failed) = 3}
            metrics:
              paid: {from: settled, window: 1m, values: {n: sum(pay.amount)}}
              categories: {from: lines, by: [product.category], window: 1m, values: {n: count(*)}}
              dollars: {from: priced, window: 1m, values: {n: sum(total * fx.rate)}}
              alerts: {from: retries, window: 1m, values: {n: count(*)}}
              stock: {from: products, by: [category], values: {n: sum(stock)}}
            """;

    private final PlannerFixture fixture = new PlannerFixture(SHOP);

    /** The names are stored, so a change to them loses the state of running pipelines. */
    @Test
    void pinsStateNames() {
        assertThat(listStateNames())
                .containsExactly(
                        "join-045bd491d5a0",
                        "table-c1ac86ee0640",
                        "lookup-e537e542fa00",
                        "table-d44536fb405e",
                        "lookup-e9100cc705a7",
                        "sequence-760b7c93a85f");
    }

    @Test
    void keepsStateWhenNamesAndFormattingChangeOrTopicsAreAdded() {
        List<String> stateNames = listStateNames();
        String renamed =
                SHOP.replace("settled", "joined").replace("orders", "sales").replace("id = pay.id", "pay.id=id");

        assertThat(fixture.upgrade(renamed.replace("[o]", "[a, o]"))).noneMatch(step -> step.contains("generation"));
        assertThat(listStateNames()).isEqualTo(stateNames);
        fixture.upgrade(SHOP.replace("[o]", "[0, a, o]"));
        assertThat(listStateNames()).isEqualTo(stateNames);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            within: 15m            | within: 20m                         | paid: changed by join pay of settled
            payments: {topics: [p] | payments: {topics: [p], fields: {a: b} | paid: changed by field a of payments, alerts: changed by field a of payments
            products, key: [sku]   | products, key: [lower(sku)]         | categories: changed by lookup product of lines
            by: [id]               | by: [id], expire: 1d                | alerts: changed by sequence of retries
            (failed) = 3           | (failed) = 5                        | alerts: changed by where of retries
            """)
    void changesExactlyTheMetricsDownstream(String oldText, String newText, String expectedChanges) {
        assertThat(fixture.upgrade(SHOP.replace(oldText, newText)).stream()
                        .filter(step -> step.contains("generation"))
                        .map(step -> step.substring(0, step.indexOf(';'))))
                .containsExactly(expectedChanges.split(", "));
    }

    @Test
    void givesBackfilledMetricsTheirOwnOperators() {
        List<String> stateNames = listStateNames();
        String added = SHOP + "  cards: {from: settled, by: [pay.card], values: {n: count(*)}}\n"
                + "  banks: {from: settled, by: [pay.bank], values: {n: count(*)}}\n";

        fixture.upgrade(added);
        assertThat(listStateNames())
                .startsWith(stateNames.toArray(String[]::new))
                .hasSize(7)
                .endsWith("join-045bd491d5a0-10");

        fixture.upgrade(added.replaceAll("  (paid|cards):.*\n", ""));
        assertThat(listStateNames()).doesNotContain("join-045bd491d5a0");
        PipelinePlan plan = PipelinePlan.of(fixture.history.currentEpoch());
        assertThat(plan.getStoredFields(plan.keyedOperators().getLast(), 1))
                .as("the layout of the stored rows")
                .map(FieldPath::toString)
                .contains("card", "bank");
    }

    @Test
    void keepsEventsLateWhenLatenessIncreases() {
        fixture.upgrade(SHOP.replace("[o]}", "[o], time: {lateness: 1h}}"));

        assertThat(fixture.history.currentEpoch().operators().finalTimes())
                .isEqualTo(Map.of("orders", HOUR - 70_000, "payments", HOUR - 70_000));
        assertThat(fixture.getVersion("paid").cleanupTime()).isEqualTo(HOUR - 70_000 - 15 * MINUTE);
        assertThat(fixture.getVersion("stock").cleanupTime()).isEqualTo(MIN_TIME);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            sum(stock)             | sum(price)                    | t
            product.category       | product.stock                 | o t
            rates, key: [currency] | rates, key: [upper(currency)] | o r
            lines: {from: orders   | lines: {from: products        | t
            """)
    void readsTablesAgainForChangedMetric(String oldText, String newText, String expectedTopics) {
        fixture.upgrade(SHOP.replace(oldText, newText));

        assertThat(fixture.listResetSubjects()).isEmpty();
        assertThat(fixture.history
                        .currentEpoch()
                        .findNewBackfill()
                        .orElseThrow()
                        .ranges())
                .extracting(OffsetRange::topic)
                .containsExactly(expectedTopics.split(" "));
    }

    @Test
    void requiresResetIfTableHasLostRecords() {
        fixture.deleteRecords("t", 1, 0);
        fixture.backfill(SHOP, null);

        assertThat(fixture.listResetSubjects()).containsExactly("categories", "stock");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            [t], key: [id]                       | sources.products.key changed
            [t], key: [sku], changelog: debezium | sources.products.changelog changed
            """)
    void refusesChangeToDecodingOfTable(String newText, String expectedMessage) {
        assertThatThrownBy(() -> fixture.upgrade(SHOP.replace("[t], key: [sku]", newText)))
                .isInstanceOf(FatalException.class)
                .hasMessageContainingAll(expectedMessage, "--reprocess");
    }

    @Test
    void remembersTheGreatestDepth() {
        fixture.upgrade("name: p\nsources: {orders: {topics: [o]}}\nmetrics: {a: {values: {n: count(*)}}}");
        fixture.upgrade("name: p\nsources: {orders: {topics: [o]}}\nmetrics: {b: {values: {n: count(*)}}}");

        assertThat(fixture.history.currentEpoch().operators())
                .isEqualTo(new OperatorMetadata(2, Map.of(), Map.of(), Map.of()));
    }

    @Test
    void widensFirstCutoverByBeforeAndIgnoresCompactedTables() {
        fixture.history = UpgradePlanner.planFirstStart(parse(SHOP), List.of(), Map.of("p", HOUR, "t", 2 * HOUR));

        assertThat(fixture.history.currentEpoch().findFirstWindowStarts())
                .isEqualTo(Map.of("paid", HOUR + 6 * MINUTE, "alerts", HOUR + MINUTE));
    }

    private List<String> listStateNames() {
        List<String> stateNames = PipelinePlan.of(fixture.history.currentEpoch()).keyedOperators().stream()
                .map(KeyedOperatorNode::stateName)
                .toList();
        assertThat(fixture.history.currentEpoch().operators().fieldsByStateName())
                .containsOnlyKeys(stateNames);
        return stateNames;
    }
}
