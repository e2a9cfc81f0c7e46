package io.eventd.dashboard.topn;

import io.eventd.core.topn.RankOrder;
import java.time.ZoneId;

/** The order of a metric's rows. */
public record SortOrder(Column column, RankOrder direction) {
    public sealed interface Column {
        /** A group that is a number sorts as one, and before any text. */
        record Group() implements Column {}

        record WindowStart() implements Column {}

        /** A timestamp without an offset sorts as a time in {@code zone}. */
        record NamedValue(String name, ZoneId zone) implements Column {}
    }

    public static SortOrder ofHighestValue(String valueName, ZoneId zone) {
        return new SortOrder(new Column.NamedValue(valueName, zone), RankOrder.DESCENDING);
    }
}
