package io.eventd.chaos;

import static org.assertj.core.api.Assertions.assertThat;

import io.eventd.audit.report.Discrepancy.CheckedOutput;
import io.eventd.audit.report.Discrepancy.Kind;
import io.eventd.chaos.invariant.Violation;
import io.eventd.chaos.report.ChaosResult;
import java.io.IOException;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Shows that the checks can fail: with each {@link Mutation}, they report the errors that it causes. */
@Tag("slow")
class MutantTest {
    @Test
    void detectsDuplicatesFromAtLeastOnceSink() throws IOException {
        ChaosResult result = new ChaosScenario("at-least-once")
                .applyMutation(Mutation.AT_LEAST_ONCE_SINK)
                .addFaults("kill-taskmanager-mid-checkpoint", "kill-taskmanager-mid-checkpoint")
                .run();

        assertThat(result.passed()).isFalse();
        assertThat(countDiscrepancies(result, CheckedOutput.RESULTS, Kind.DUPLICATED)
                        + countDiscrepancies(result, CheckedOutput.DEAD_LETTERS, Kind.DUPLICATED))
                .isPositive();
    }

    @Test
    void detectsAbortedResultsFromReadUncommittedProjector() throws IOException {
        ChaosResult result = new ChaosScenario("read-uncommitted")
                .applyMutation(Mutation.READ_UNCOMMITTED_PROJECTOR)
                .addFaults("kill-taskmanager-mid-checkpoint")
                .run();

        assertThat(result.passed()).isFalse();
        assertThat(result.violations()).map(Violation::kind).contains(Violation.Kind.UNCOMMITTED);
    }

    @Test
    void detectsOlderVersionsInReplayWithoutVersionCheck() throws IOException {
        ChaosResult result = new ChaosScenario("no-version-check")
                .applyMutation(Mutation.NO_VERSION_CHECK)
                .addFaults("kill-taskmanager-mid-window", "replay")
                .run();

        assertThat(result.passed()).isFalse();
        assertThat(result.violations()).map(Violation::kind).containsOnly(Violation.Kind.BACKWARDS);
    }

    /**
     * On-time events repair a lost stream time, but a partition also needs them to confirm one. So the restored
     * checkpoint covers all on-time events, and only late events follow.
     */
    @Test
    void detectsAcceptedLateEventsWhenStreamTimeIsNotRestored() throws IOException {
        int onTimeEventCount = 400;
        ChaosResult result = new ChaosScenario("no-stream-time")
                .applyMutation(Mutation.STREAM_TIME_NOT_RESTORED)
                .setWorkload(new SequentialWorkload(onTimeEventCount))
                .addDelayedFault("kill-taskmanager-mid-window", onTimeEventCount)
                .run();

        assertThat(result.passed()).isFalse();
        assertThat(countDiscrepancies(result, CheckedOutput.DEAD_LETTERS, Kind.MISSING)
                        + countDiscrepancies(result, CheckedOutput.DEAD_LETTERS, Kind.WRONG))
                .isPositive();
    }

    @Test
    void detectsStreamTimeThatFollowsOutliers() throws IOException {
        ChaosResult result = new ChaosScenario("no-outlier-filter")
                .applyMutation(Mutation.NO_OUTLIER_FILTER)
                .addFaults("kill-taskmanager-mid-window")
                .run();

        assertThat(result.failures()).singleElement().asString().contains("An outlier advanced the stream time");
        assertThat(countDiscrepancies(result, CheckedOutput.DEAD_LETTERS, Kind.EXTRA))
                .isPositive();
    }

    /**
     * A later version replaces a lost live result, so the lost transaction must contain closed windows. Sessions close
     * in every checkpoint after the first 300 events, which span the session gap and the out-of-order bound.
     */
    @Test
    void detectsLostTransactionWithoutOutboxReplay() throws IOException {
        ChaosResult result = new ChaosScenario("no-outbox")
                .applyMutation(Mutation.NO_OUTBOX_REPLAY)
                .setWorkload(new SequentialWorkload())
                .addDelayedFault("late-commit", 500)
                .run();

        assertThat(result.failures()).singleElement().asString().containsPattern("[1-9]\\d* are still missing");
        assertThat(countDiscrepancies(result, CheckedOutput.RESULTS, Kind.MISSING))
                .isPositive();
        assertThat(countDiscrepancies(result, CheckedOutput.DEAD_LETTERS, Kind.MISSING))
                .isPositive();
    }

    @Test
    void detectsJobThatEndsAfterOutageDuringRestore() throws IOException {
        ChaosResult result = new ChaosScenario("no-restart-after-outage")
                .applyMutation(Mutation.NO_RESTART_AFTER_OUTAGE)
                .addFaults("restore-outage")
                .run();

        assertThat(result.failures()).first().asString().contains("restore-outage", "exited unexpectedly");
    }

    private static long countDiscrepancies(ChaosResult result, CheckedOutput output, Kind kind) {
        return result.audit().orElseThrow().getDiscrepancyCount(output, kind);
    }
}
