package io.eventd.bench.comparison;

import java.util.OptionalLong;

/** How one run ended. */
sealed interface RunResult {
    /** All expected results were committed. The measurements are as of that time. */
    record Finished(double seconds, double cpuSeconds, long peakResidentBytes, OptionalLong checkpointBytes)
            implements RunResult {}

    record TimedOut(long seconds) implements RunResult {}

    /** The process exited, or became idle with wrong results. */
    record Failed(String reason) implements RunResult {}
}
