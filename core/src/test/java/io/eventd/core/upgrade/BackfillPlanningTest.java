package io.eventd.core.upgrade;

import static io.eventd.core.journal.CheckpointProgress.MIN_TIME;
import static io.eventd.core.upgrade.PlannerFixture.HOUR;
import static io.eventd.core.upgrade.PlannerFixture.MINUTE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.tuple;

import io.eventd.core.FatalException;
import io.eventd.core.config.Pipeline;
import io.eventd.core.journal.Backfill;
import io.eventd.core.journal.BackfillProgress.Phase;
import io.eventd.core.journal.DefinitionEpoch;
import io.eventd.core.journal.DefinitionHistory;
import io.eventd.core.journal.MetricVersion;
import io.eventd.core.journal.OffsetRange;
import io.eventd.core.result.MetricRecord;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class BackfillPlanningTest {
    private static final String SHOP = """
            name: p
            sources:
              orders: {topics: o, time: {out-of-order: 1m, lateness: 4m}}
              refunds: {topics: r}
            metrics:
              minutes: {from: orders, window: 1m, ttl: 1h, values: {n: sum(a)}}
              days: {from: orders, window: 1d, ttl: 1h, values: {n: sum(b)}}
              visits: {from: orders, window: {gap: 10m}, ttl: 1h, values: {n: sum(c)}}
              total: {from: orders, values: {n: sum(d)}}
              refunded: {from: refunds, values: {n: sum(e)}}
            """;

    private final PlannerFixture fixture = new PlannerFixture(SHOP);

    @BeforeEach
    void advanceStreamTime() {
        fixture.streamTime = 10 * HOUR;
    }

    @Test
    void backfillsOnlyChangedAndAddedMetrics() {
        assertThat(fixture.upgrade(SHOP.replace("sum(a)", "max(a)") + "  added: {from: orders, values: {n: count(*)}}"))
                .containsExactly(
                        "minutes: changed; generation 2 has the windows that end after 1970-01-01T09:00:00Z",
                        "added: added; generation 1 has all of the input",
                        "backfill: reads up to 100 records; the earlier results stay until it is complete");

        DefinitionEpoch epoch = fixture.history.currentEpoch();
        Backfill expected =
                new Backfill(epoch.firstCheckpointId(), List.of(new OffsetRange("o", 0, 0, 100)), 0, false, List.of());
        assertThat(epoch.metricVersions())
                .extracting(MetricVersion::backfill)
                .containsExactly(expected, null, null, null, null, expected);
        assertThat(fixture.getVersion("minutes").cutoverTime()).isEqualTo(9 * HOUR - 1);
        assertThat(epoch.retractionRules()).isEmpty();
        assertThat(epoch.findFirstWindowStarts()).isEmpty();
    }

    @Test
    void windowGenerationIncreasesOnlyWithOtherWindows() {
        SnapshotMetadata savepoint = fixture.takeSnapshot();
        String hourly = SHOP.replace("window: 1m", "window: 1h");
        fixture.upgrade(hourly);
        fixture.backfill(hourly, null);
        assertThat(fixture.history.currentEpoch().metricVersions())
                .map(MetricVersion::windowGeneration)
                .containsExactly(2, 0, 0, 0, 0);

        fixture.rollBack(SHOP, savepoint);
        assertThat(fixture.history.currentEpoch().metricVersions())
                .map(MetricVersion::windowGeneration)
                .containsExactly(4, 0, 0, 0, 0);
    }

    @Test
    void coversEveryWindowThatCanStillChange() {
        fixture.backfill(SHOP, 20 * HOUR, "minutes", "days", "visits");

        assertThat(fixture.getVersion("minutes").cutoverTime()).isEqualTo(10 * HOUR - 5 * MINUTE - 1);
        assertThat(fixture.getVersion("days").cutoverTime()).isEqualTo(-1);
        assertThat(fixture.getVersion("visits").coversWindow(0, 10 * HOUR)).isTrue();
        assertThat(fixture.getVersion("visits").coversWindow(0, 9 * HOUR)).isFalse();
    }

    @Test
    void coversClosedWindowsWhoseOutputLags() {
        fixture.laggingMetrics = Map.of("minutes", 2 * HOUR);
        fixture.upgrade(SHOP.replace("sum(a)", "max(a)"));

        assertThat(fixture.getVersion("minutes").cutoverTime()).isEqualTo(2 * HOUR - 1);
    }

    @Test
    void supersedesOnlyEarlierResultsThatAreCoveredOrOpen() {
        fixture.backfill(SHOP, null, "minutes");
        MetricVersion version = fixture.getVersion("minutes");

        assertThat(version.supersedesResult(createResult(9 * HOUR, true, 1), 0)).isTrue();
        assertThat(version.supersedesResult(createResult(9 * HOUR, true, 2), 0)).isFalse();
        assertThat(version.supersedesResult(createResult(9 * HOUR - MINUTE, true, 1), 0))
                .isFalse();
        assertThat(version.supersedesResult(createResult(HOUR, false, 1), 0)).isTrue();
    }

    @Test
    void resumesUnfinishedBackfillUnlessItCannotSatisfyTheRequest() {
        fixture.backfill(SHOP, 5 * HOUR, "minutes");
        DefinitionHistory started = fixture.history;
        fixture.phase = Phase.READING;

        assertThat(fixture.backfill(SHOP, null, "minutes")).isEmpty();
        assertThat(fixture.history).isEqualTo(started);

        fixture.backfill(SHOP, 4 * HOUR, "minutes");
        assertThat(fixture.getVersion("minutes").generation())
                .as("for earlier windows")
                .isEqualTo(3);
        fixture.repairsEndOffset = 1;
        fixture.backfill(SHOP, null, "minutes");
        assertThat(fixture.getVersion("minutes").generation())
                .as("for new repairs")
                .isEqualTo(4);
        fixture.phase = Phase.FAILED;
        fixture.backfill(SHOP, null, "minutes");
        assertThat(fixture.getVersion("minutes").generation())
                .as("after a failure")
                .isEqualTo(5);
        assertThat(fixture.getVersion("minutes").cutoverTime()).isEqualTo(4 * HOUR - 1);
        fixture.phase = null;
        fixture.backfill(SHOP, null, "minutes");
        assertThat(fixture.getVersion("minutes").cutoverTime())
                .as("after completion")
                .isEqualTo(9 * HOUR - 1);
    }

    @Test
    void keepsUnfinishedBackfillOfMetricsThatAnUpgradeLeavesUnchanged() {
        fixture.backfill(SHOP, 5 * HOUR);
        Backfill first = fixture.getVersion("total").backfill();
        fixture.phase = Phase.READING;

        fixture.upgrade(SHOP.replace("sum(a)", "max(a)"));

        assertThat(fixture.getVersion("total").backfill()).isEqualTo(first);
        assertThat(fixture.history.currentEpoch().listBackfills()).hasSize(2);
        assertThat(fixture.getVersion("minutes").cutoverTime()).isEqualTo(5 * HOUR - 1);
    }

    @Test
    void rejectsBackfillWithChangedFile() {
        assertThatThrownBy(() -> fixture.backfill(SHOP.replace("sum(a)", "max(a)"), null, "total"))
                .isInstanceOf(FatalException.class)
                .hasMessageContaining("eventd upgrade");
    }

    @Test
    void omitsIncompleteWindowsAndRefusesToLoseAnOpenOne() {
        fixture.deleteRecords("o", 40, 9 * HOUR + 30 * MINUTE);

        assertThatThrownBy(() -> fixture.backfill(SHOP, null, "days"))
                .isInstanceOf(FatalException.class)
                .hasMessageContainingAll("Cannot backfill days", "1970-01-02T00:00:00Z");
        assertThat(fixture.backfill(SHOP, null, "minutes"))
                .containsExactly(
                        "minutes: recomputed; generation 2 has the windows that start after 1970-01-01T09:30:00Z,"
                                + " because earlier input is missing",
                        "backfill: reads up to 60 records; the earlier results stay until it is complete");
        assertThat(fixture.history.currentEpoch().findFirstWindowStarts())
                .isEqualTo(Map.of("minutes", 9 * HOUR + 31 * MINUTE));

        String changed = SHOP.replace("sum(b)", "max(b)");
        assertThat(fixture.upgrade(changed).getFirst()).contains("its open windows that lack input are retracted");
        assertThat(fixture.backfill(changed, null, "days"))
                .as("once it has no such window")
                .hasSize(2);
    }

    @Test
    void requiresResetOnlyIfAnExistingTotalLosesInput() {
        fixture.upgrade(SHOP.replace("sum(d)", "max(d)"));
        assertThat(fixture.listResetSubjects()).isEmpty();

        fixture.deleteRecords("o", 40, HOUR);
        String added = SHOP + "  added: {from: orders, values: {n: count(*)}}";
        assertThat(fixture.upgrade(added))
                .contains("added: added; generation 1 lacks the records that Kafka has deleted from o");
        assertThat(fixture.listResetSubjects()).containsExactly("total");
        assertThat(fixture.getVersion("total").cutoverTime()).isEqualTo(MIN_TIME);
        assertThat(fixture.history.findTotalStartTimes())
                .containsEntry("added", HOUR + 1)
                .doesNotContainKey("refunded");

        fixture.backfill(added, null, "total", "added", "refunded");
        assertThat(fixture.listResetSubjects()).isEmpty();
        fixture.deleteRecords("o", 41, HOUR);
        fixture.backfill(added, null, "total", "added", "refunded");
        assertThat(fixture.listResetSubjects()).containsExactly("total", "added");
    }

    @Test
    void requiresResetToReplaceResultsOfCompactedEvents() {
        fixture.compactedTopics = Set.of("o");
        assertThat(fixture.upgrade(SHOP.replace("sum(a)", "max(a)") + "  added: {from: orders, values: {n: count(*)}}"))
                .contains(
                        "minutes: changed; generation 2 has the windows that end after 1970-01-01T09:00:00Z, but lacks"
                                + " any records that compaction has removed from o (needs --reset)",
                        "added: added; generation 1 lacks any records that compaction has removed from o");

        fixture.apply(UpgradePlanner.planReprocessWithoutState(
                PlannerFixture.parse(SHOP),
                fixture.getCommittedDefinitions(),
                fixture.findRetainedInput(fixture.takeSnapshot()),
                Instant.EPOCH));
        assertThat(fixture.listResetSubjects())
                .contains("minutes", "days", "visits", "total")
                .doesNotContain("refunded");

        fixture.backfill(SHOP, null);
        assertThat(fixture.listResetSubjects()).containsExactly("minutes", "days", "visits", "total");
    }

    @Test
    void requiresResetForLookupOfCompactedTableButNotForItsRows() {
        String yaml = """
                name: p
                sources: {orders: {topics: o}, products: {topics: t, key: id}}
                streams: {priced: {from: orders, lookup: {product: {table: products, key: id}}}}
                metrics:
                  rows: {from: products, values: {n: count(*)}}
                  revenue: {from: priced, values: {n: sum(product.price)}}
                """;
        PlannerFixture tables = new PlannerFixture(yaml);
        tables.compactedTopics = Set.of("t");
        tables.backfill(yaml, null);
        assertThat(tables.listResetSubjects()).containsExactly("revenue");
    }

    @Test
    void skipsMetricsThatLackInputUnlessNoOtherRemains() {
        fixture.deleteRecords("o", 40, HOUR);
        fixture.onMissingInput = BackfillRequest.OnMissingInput.SKIP;
        assertThat(fixture.backfill(SHOP, null, "minutes", "days", "total"))
                .contains(
                        "days: skipped, because it would lose a window that can still change",
                        "total: skipped, because it would lack the records that Kafka has deleted from o, which needs"
                                + " --reset");
        assertThat(fixture.history.generations()).containsEntry("minutes", 2).containsEntry("total", 1);
        assertThat(fixture.listResetSubjects()).isEmpty();

        fixture.phase = Phase.READING;
        assertThat(fixture.backfill(SHOP, null, "minutes", "days", "total"))
                .as("while it is unfinished")
                .isEmpty();

        fixture.phase = null;
        assertThatThrownBy(() -> fixture.backfill(SHOP, null, "days")).hasMessageContaining("Cannot backfill days");

        fixture.onMissingInput = BackfillRequest.OnMissingInput.RESET_OR_SKIP;
        fixture.backfill(SHOP, null, "days", "total");
        assertThat(fixture.history.generations()).containsEntry("days", 1).containsEntry("total", 2);
    }

    @Test
    void reprocessesAllInputWithOrWithoutState() {
        Pipeline pipeline = PlannerFixture.parse(SHOP);
        SnapshotMetadata snapshot = fixture.takeSnapshot();
        CommittedDefinitions committed = fixture.getCommittedDefinitions();

        for (UpgradePlan plan : List.of(
                UpgradePlanner.planReprocess(pipeline, snapshot, fixture.createContext()),
                UpgradePlanner.planReprocessWithoutState(
                        pipeline, committed, fixture.findRetainedInput(snapshot), Instant.EPOCH))) {
            assertThat(fixture.apply(plan))
                    .filteredOn(step -> step.endsWith("recomputed; generation 2 has all of the input"))
                    .hasSize(5);
            DefinitionEpoch epoch = fixture.history.currentEpoch();
            assertThat(epoch.retractionRules()).isEmpty();
            assertThat(epoch.findNewBackfill().orElseThrow().withoutState())
                    .isEqualTo(epoch.restoredCheckpointId() == 0);
        }
    }

    @Test
    void backfillsTheWindowsThatARollbackRetractsAndItsSavepointLacks() {
        SnapshotMetadata savepoint = fixture.takeSnapshot();
        fixture.backfill(SHOP, 3 * HOUR, "minutes", "total");

        fixture.rollBack(SHOP, savepoint);

        assertThat(fixture.history.currentEpoch().metricVersions())
                .extracting(MetricVersion::generation, MetricVersion::stateGeneration)
                .containsExactly(tuple(3, 3), tuple(2, 1), tuple(2, 1), tuple(3, 1), tuple(2, 1));
        assertThat(fixture.getVersion("minutes").cutoverTime()).isEqualTo(3 * HOUR - 1);
    }

    @Test
    void keepsOpenWindowOfSavepointThatRetainedInputCannotRestore() {
        SnapshotMetadata savepoint = fixture.takeSnapshot();
        fixture.backfill(SHOP, null, "days");
        fixture.deleteRecords("o", 40, HOUR);

        assertThat(fixture.rollBack(SHOP, savepoint)).anyMatch(step -> step.startsWith("days: the earlier windows"));
        assertThat(fixture.getVersion("days").stateGeneration()).isEqualTo(1);
    }

    @Test
    void continuesBackfillAfterRollbackIntoIt() {
        fixture.backfill(SHOP, null, "minutes");
        Backfill backfill = fixture.getVersion("minutes").backfill();

        fixture.rollBack(SHOP, fixture.takeSnapshot());

        MetricVersion version = fixture.getVersion("minutes");
        assertThat(version.backfill()).isEqualTo(backfill);
        assertThat(version.generation()).isEqualTo(3);
        assertThat(version.supersedesResult(createResult(9 * HOUR, true, 2), 0)).isFalse();
    }

    private static MetricRecord createResult(long windowStart, boolean closed, int generation) {
        return new MetricRecord(
                "minutes", "global", "global", windowStart, windowStart + MINUTE, closed, generation, 1, "{}");
    }
}
