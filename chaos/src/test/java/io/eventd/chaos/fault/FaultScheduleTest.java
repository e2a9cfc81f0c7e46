package io.eventd.chaos.fault;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.api.Test;

class FaultScheduleTest {
    private static final int FAULTS_PER_ROUND = Faults.listNames().size();

    @Test
    void ordersFaultsBySeed() {
        assertThat(listTwoRounds(1)).isEqualTo(listTwoRounds(1)).isNotEqualTo(listTwoRounds(2));
    }

    @Test
    void includesEveryFaultInEachRound() {
        assertThat(listTwoRounds(3).subList(0, FAULTS_PER_ROUND))
                .containsExactlyInAnyOrderElementsOf(Faults.listNames());
        assertThat(listTwoRounds(3).subList(FAULTS_PER_ROUND, 2 * FAULTS_PER_ROUND))
                .containsExactlyInAnyOrderElementsOf(Faults.listNames());
    }

    @Test
    void matchesFaultNamesByWholeWords() {
        assertThat(Faults.findMatching("kill-taskmanager")).hasSize(3);
        assertThat(Faults.findMatching("kill-task")).isEmpty();
    }

    private static List<String> listTwoRounds(long seed) {
        return FaultSchedule.streamRounds(Faults.findMatching("all"), seed)
                .limit(2L * FAULTS_PER_ROUND)
                .map(Fault.Named::name)
                .toList();
    }
}
