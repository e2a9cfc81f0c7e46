package io.eventd.core.topn;

import io.eventd.core.config.Metric;
import io.eventd.core.value.Value;
import io.eventd.core.value.ValueComparator;

/** The direction of a ranking. Null ranks last in both. */
public enum RankOrder {
    DESCENDING,
    ASCENDING;

    public static RankOrder of(Metric.Top top) {
        return top.ascending() ? ASCENDING : DESCENDING;
    }

    /** Returns a negative number if the sort key {@code a} ranks before {@code b}. */
    public int compare(Value a, Value b) {
        return this == DESCENDING || a.isNull() || b.isNull()
                ? ValueComparator.compare(b, a)
                : ValueComparator.compare(a, b);
    }
}
