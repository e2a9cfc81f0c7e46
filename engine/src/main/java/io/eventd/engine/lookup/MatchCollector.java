package io.eventd.engine.lookup;

import io.eventd.core.bytes.ByteReader;
import io.eventd.core.row.Row;

/** Receives each row with the version that it found. It retains and advances no argument. */
interface MatchCollector {
    /** Takes {@code version} as a serialized {@link Row}, which is empty if the table has no row. */
    void collectMatch(int keyGroup, ByteReader key, int weight, Row row, ByteReader version);
}
