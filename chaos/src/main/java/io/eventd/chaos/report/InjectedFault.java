package io.eventd.chaos.report;

import java.util.Locale;
import java.util.OptionalLong;

/**
 * A fault that took effect.
 *
 * @param newValueMillis the time from the injection until Redis had a result that was written after it, if the input
 *     produced one
 * @param caughtUpMillis the time from the injection until Redis had the results of all events sent during the fault
 * @param failoverCount how often Flink restored the job from a checkpoint
 */
public record InjectedFault(
        String name,
        long atMillis,
        String evidence,
        OptionalLong newValueMillis,
        long caughtUpMillis,
        int failoverCount) {

    static String formatSeconds(long millis) {
        return String.format(Locale.ROOT, "%.1f s", millis / 1000.0);
    }

    String formatNewValueDelay() {
        return newValueMillis.isPresent() ? formatSeconds(newValueMillis.getAsLong()) : "none";
    }

    @Override
    public String toString() {
        return name + ": next new value " + formatNewValueDelay() + ", caught up " + formatSeconds(caughtUpMillis)
                + ", failovers " + failoverCount + "\n  " + evidence;
    }
}
