package io.eventd.core.upgrade;

import static io.eventd.core.upgrade.PlannerFixture.HOUR;
import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

/** The fixture's wall clock is the epoch. */
class TrailingUpgradeTest {
    private static final String PIPELINE = """
            name: p
            source: {topics: o}
            metrics:
              hour: {window: {last: 1h}, values: {n: sum(a)}}
              day: {window: {last: 24h}, values: {n: sum(a)}}
            """;

    private final PlannerFixture fixture = new PlannerFixture(PIPELINE);

    @Test
    void requiresResetOnlyIfHorizonLosesEvents() {
        fixture.streamTime = 0;
        fixture.deleteRecords("o", 40, -10 * HOUR);

        assertThat(fixture.upgrade(PIPELINE.replace("sum", "max")))
                .anyMatch(step -> step.startsWith("day: ") && step.contains("no results before 1970-01-01T14:24:00Z"));
        assertThat(fixture.listResetSubjects()).containsExactly("day");

        fixture.upgrade(PIPELINE + "  added: {window: {last: 24h}, values: {n: count(*)}}");
        assertThat(fixture.listResetSubjects()).isEmpty();
    }
}
