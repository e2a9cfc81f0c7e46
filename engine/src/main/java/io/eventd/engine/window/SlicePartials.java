package io.eventd.engine.window;

import io.eventd.core.bytes.ByteWriter;
import io.eventd.engine.state.Slice;
import java.util.HashMap;
import java.util.Map;

/** Collects serialized partial aggregates by slice. A group can have several entries in one slice. */
final class SlicePartials {
    private final Map<Slice, ByteWriter> entriesBySlice = new HashMap<>();

    /** Returns the buffer to which the caller appends entries of {@code slice}. */
    ByteWriter getBuffer(Slice slice) {
        return entriesBySlice.computeIfAbsent(slice, newSlice -> new ByteWriter());
    }

    Map<Slice, byte[]> toMap() {
        Map<Slice, byte[]> map = new HashMap<>();
        entriesBySlice.forEach((slice, entries) -> map.put(slice, entries.toByteArray()));
        return map;
    }
}
