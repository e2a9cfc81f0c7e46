package io.eventd.engine.output;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class OutputRecordTypeTest {
    @Test
    void storedCodesAreStable() {
        assertThat("mcoptdjn".chars().mapToObj(OutputRecordType::ofCode))
                .containsExactly(
                        OutputRecordType.WINDOW_RESULT,
                        OutputRecordType.CORRECTION,
                        OutputRecordType.OBSOLETE_WINDOW_RETRACTION,
                        OutputRecordType.OBSOLETE_WINDOW_CORRECTION,
                        OutputRecordType.TOTAL,
                        OutputRecordType.DEAD_LETTER,
                        OutputRecordType.JOURNAL_ENTRY,
                        OutputRecordType.STREAM_TIME_ADJUSTMENT);
    }
}
