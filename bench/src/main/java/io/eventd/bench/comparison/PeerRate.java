package io.eventd.bench.comparison;

import io.eventd.bench.report.SampleStatistics;

/**
 * A system's median rate on a workload, next to eventd's, in events a second.
 *
 * @param timedOut whether no run finished, so that {@code rate} is an upper bound
 */
record PeerRate(double rate, double eventdRate, boolean timedOut) {
    double computeSpeedup() {
        return eventdRate / rate;
    }

    String formatRate() {
        return (timedOut ? "under " : "") + SampleStatistics.formatRounded(rate);
    }

    String formatSpeedup() {
        return formatSpeedup(computeSpeedup(), timedOut);
    }

    static String formatSpeedup(double speedup, boolean isLowerBound) {
        return (isLowerBound ? "over " : "") + SampleStatistics.formatRounded(speedup) + "x";
    }
}
