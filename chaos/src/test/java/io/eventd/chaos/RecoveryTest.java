package io.eventd.chaos;

import static org.assertj.core.api.Assertions.assertThat;

import io.eventd.audit.report.AuditReport;
import io.eventd.audit.report.Discrepancy.CheckedOutput;
import io.eventd.audit.report.UnverifiableReason;
import io.eventd.chaos.fault.Faults;
import io.eventd.chaos.report.ChaosResult;
import io.eventd.chaos.report.InjectedFault;
import java.io.IOException;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Real processes under load and faults. A fault that cannot be shown to have taken effect fails the run. */
class RecoveryTest {
    @Test
    void survivesTaskManagerKillsLostTransactionsAndRedisFlush() throws IOException {
        ChaosResult result = new ChaosScenario("recovery")
                .addFaults("kill-taskmanager", "late-commit", "late-write", "flush-redis", "replay")
                .run();

        assertExactlyOnce(result);
        assertThat(result.verifiedOutlierCount()).isPositive();
        assertThat(result.injectedFaults()).hasSize(7);
        assertThat(result.injectedFaults().subList(0, 5))
                .allSatisfy(fault -> assertThat(fault.failoverCount()).isPositive());
        assertThat(result.injectedFaults().get(3).evidence())
                .containsPattern("lost [1-9]\\d* records")
                .contains("committed exactly once");
    }

    @Test
    @Tag("slow")
    void survivesEveryFault() throws IOException {
        ChaosResult result = new ChaosScenario("every-fault")
                .useBuiltInPipeline()
                .addFaults("all")
                .run();

        assertExactlyOnce(result);
        assertThat(result.injectedFaults()).map(InjectedFault::name).isEqualTo(Faults.listNames());
    }

    @Test
    @Tag("slow")
    void survivesUpgradesAndBackfills() throws IOException {
        assertExactlyOnce(new ChaosScenario("upgrades")
                .useBuiltInPipeline()
                .addFaults("upgrade", "kill-upgrade", "rescale", "backfill", "repair", "kill-jobmanager")
                .run());
    }

    /** Also asserts that every check had data to verify. */
    static void assertExactlyOnce(ChaosResult result) {
        assertThat(result.passed()).as(result.toString()).isTrue();
        assertThat(result.writeCount()).isPositive();
        assertThat(result.injectedFaults())
                .allSatisfy(fault -> assertThat(fault.newValueMillis()).isPresent());
        AuditReport audit = result.audit().orElseThrow();
        // The workload has no search target.
        assertThat(EnumSet.complementOf(EnumSet.of(CheckedOutput.SEARCH_INDEX)))
                .allSatisfy(output -> assertThat(audit.getVerifiedCount(output)).isPositive());
        Map<UnverifiableReason, Long> unverifiableCounts = new HashMap<>(audit.unverifiableCounts());
        if (result.injectedFaults().stream().anyMatch(fault -> fault.name().equals("upgrade"))) {
            // The backfill of a changed metric keeps the windows that are older than its ttl.
            unverifiableCounts.remove(UnverifiableReason.EARLIER_GENERATION);
        }
        assertThat(unverifiableCounts.keySet())
                .isSubsetOf(UnverifiableReason.SESSION_REOPENED, UnverifiableReason.DEDUPE_RACE);
        assertThat(unverifiableCounts.values())
                .allMatch(count -> count < audit.getVerifiedCount(CheckedOutput.RESULTS) / 20);
    }
}
