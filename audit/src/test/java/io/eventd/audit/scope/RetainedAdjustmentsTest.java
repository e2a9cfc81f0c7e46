package io.eventd.audit.scope;

import static org.assertj.core.api.Assertions.assertThat;

import io.eventd.core.journal.StreamTimeAdjustment;
import io.eventd.core.journal.StreamTimeAdjustmentBatch;
import java.util.List;
import org.junit.jupiter.api.Test;

class RetainedAdjustmentsTest {
    @Test
    void startsReplayAfterLastOverwrittenBatch() {
        assertThat(findFirstCompleteOffset()).isZero();
        assertThat(findFirstCompleteOffset(0, 1, 2)).isZero();
        assertThat(findFirstCompleteOffset(2, 3)).isEqualTo(205);
        assertThat(findFirstCompleteOffset(0, 3, 4)).isEqualTo(305);
    }

    private static long findFirstCompleteOffset(long... sequences) {
        RetainedAdjustments adjustments = new RetainedAdjustments();
        for (long sequence : sequences) {
            long offset = sequence * 100 + 5;
            adjustments.addBatch(new StreamTimeAdjustmentBatch(
                    "in",
                    0,
                    sequence,
                    List.of(new StreamTimeAdjustment(
                            StreamTimeAdjustment.Cause.ADVANCED, "in", 0, offset, offset, 0))));
        }
        return adjustments.findFirstCompleteOffset();
    }
}
