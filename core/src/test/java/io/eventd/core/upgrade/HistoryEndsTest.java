package io.eventd.core.upgrade;

import static io.eventd.core.upgrade.PlannerFixture.HOUR;
import static io.eventd.core.upgrade.PlannerFixture.MINUTE;
import static org.assertj.core.api.Assertions.assertThat;

import io.eventd.core.journal.CheckpointProgress;
import io.eventd.core.journal.EventCounters;
import io.eventd.core.journal.InputProgress;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;

class HistoryEndsTest {
    private static final String SHOP = """
            name: shop
            sources: {orders: {topics: [o]}, payments: {topics: [p]}}
            streams: {settled: {from: orders, join: {payment: {from: payments, match: id = payment.id, within: 15m}}}}
            metrics:
              existing: {from: settled, window: 1m, values: {n: count(*)}}
            """;
    private static final String UPGRADED = SHOP.replace("count(*)", "sum(a)") + """
              direct: {from: orders, window: 1m, values: {n: count(*)}}
              joined: {from: settled, window: 1m, values: {n: count(*)}}
            """;

    @Test
    void endsAtTheWatermarkThatEachMetricHadOrWouldHaveHad() {
        assertThat(planHistoryEnds(null)).containsExactly(30 * MINUTE, HOUR - 10_000, 45 * MINUTE - 10_000);
    }

    @Test
    void includesTheWindowsThatIdleInputHadClosed() {
        assertThat(planHistoryEnds(new CheckpointProgress.IdleAdvance(10 * HOUR, HOUR)))
                .containsExactly(30 * MINUTE, HOUR + MINUTE, HOUR + MINUTE);
    }

    private static List<Long> planHistoryEnds(CheckpointProgress.@Nullable IdleAdvance idleAdvance) {
        PlannerFixture fixture = new PlannerFixture(SHOP);
        CheckpointProgress progress = new CheckpointProgress(
                9,
                0,
                List.of(
                        new InputProgress(List.of("o"), HOUR, idleAdvance),
                        new InputProgress(List.of("p"), HOUR, idleAdvance)),
                0,
                Map.of("existing", 30 * MINUTE),
                List.of(),
                EventCounters.ZERO,
                Map.of(),
                List.of());
        fixture.apply(UpgradePlanner.planResume(
                PlannerFixture.parse(UPGRADED),
                fixture.takeSnapshot(),
                fixture.createContext().withCommittedProgress(progress)));
        return fixture.history.currentEpoch().metricVersions().stream()
                .map(version -> version.backfillScope().historyEnd())
                .toList();
    }
}
