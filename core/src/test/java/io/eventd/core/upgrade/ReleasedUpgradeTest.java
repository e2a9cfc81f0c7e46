package io.eventd.core.upgrade;

import static io.eventd.core.journal.CheckpointProgress.MIN_TIME;
import static io.eventd.core.upgrade.PlannerFixture.HOUR;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import io.eventd.core.TestResources;
import io.eventd.core.config.Pipeline;
import io.eventd.core.journal.DefinitionHistory;
import io.eventd.core.journal.MetricVersion;
import io.eventd.core.stored.JournalCodec;
import java.util.List;
import org.junit.jupiter.api.Test;

/** Plans from journal entries that eventd 0.1 wrote while it was draining an old definition, or reprocessing. */
class ReleasedUpgradeTest {
    /** The time at which the metric {@code resized} changed from daily windows to those of three hours. */
    private static final long CUTOVER_TIME = 1_700_019_609_621L;

    @Test
    void backfillsMetricWhoseOldDefinitionHasAnOpenWindow() {
        PlannerFixture fixture = readFixture("released-draining.json", CUTOVER_TIME + HOUR);

        assertThat(resume(fixture))
                .containsExactly(
                        "resized: its old definition has unfinished windows; generation 3 has all of the input",
                        "backfill: reads up to 100 records; the earlier results stay until it is complete");
        assertThat(fixture.history.currentEpoch().metricVersions())
                .extracting(MetricVersion::generation, MetricVersion::cutoverTime, MetricVersion::isDraining)
                .containsExactly(tuple(3, MIN_TIME, false), tuple(2, CUTOVER_TIME, false));
    }

    @Test
    void dropsOldDefinitionWhoseWindowsAreFinal() {
        PlannerFixture fixture = readFixture("released-draining.json", CUTOVER_TIME + 26 * HOUR);

        assertThat(resume(fixture)).isEmpty();
        assertThat(fixture.history.currentEpoch().metricVersions())
                .extracting(MetricVersion::generation, MetricVersion::backfill)
                .containsExactly(tuple(2, null), tuple(2, null));
    }

    /** Its first checkpoint has retracted the earlier results, so it is an ordinary job with a backlog. */
    @Test
    void continuesReprocessingInTheSameEpoch() {
        PlannerFixture fixture = readFixture("released-reprocessing.json", CUTOVER_TIME);
        DefinitionHistory released = fixture.history;

        assertThat(resume(fixture)).isEmpty();
        assertThat(fixture.history).isEqualTo(released);
    }

    private static PlannerFixture readFixture(String resourceName, long streamTime) {
        PlannerFixture fixture = new PlannerFixture((DefinitionHistory)
                JournalCodec.decode(TestResources.readText(resourceName).getBytes(UTF_8)));
        fixture.streamTime = streamTime;
        return fixture;
    }

    private static List<String> resume(PlannerFixture fixture) {
        Pipeline pipeline = fixture.history.currentEpoch().applyTo(TestResources.createPipeline("topics: orders-in"));
        return fixture.apply(UpgradePlanner.planResume(pipeline, fixture.takeSnapshot(), fixture.createContext()));
    }
}
