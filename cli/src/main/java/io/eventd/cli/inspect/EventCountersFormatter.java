package io.eventd.cli.inspect;

import io.eventd.cli.terminal.DisplayFormats;
import io.eventd.core.journal.EventCounters;

/** Formats the event counters for a status line or a summary. */
public final class EventCountersFormatter {
    private EventCountersFormatter() {}

    /** Returns text such as "12 events: 9 counted, 2 filtered out, 1 rejected." */
    public static String formatCounters(EventCounters counters) {
        return DisplayFormats.formatCount(counters.recordsRead(), "event") + ": "
                + DisplayFormats.formatNumber(counters.counted()) + " counted, "
                + DisplayFormats.formatNumber(counters.filtered()) + " filtered out, "
                + (counters.duplicates() == 0
                        ? ""
                        : DisplayFormats.formatCount(counters.duplicates(), "duplicate") + ", ")
                + (counters.skipped() == 0 ? "" : DisplayFormats.formatNumber(counters.skipped()) + " blank, ")
                + DisplayFormats.formatNumber(counters.deadLetters()) + " rejected"
                + (counters.partlyCounted() == 0
                        ? "."
                        : " (" + DisplayFormats.formatNumber(counters.partlyCounted())
                                + " by only some metrics or windows).")
                + (counters.rejectedRows() == 0
                        ? ""
                        : " Streams and tables also had "
                                + DisplayFormats.formatCount(counters.rejectedRows(), "rejected row") + ".");
    }
}
