package io.eventd.engine.window;

import io.eventd.core.bytes.ByteReader;
import io.eventd.core.bytes.ByteWriter;
import io.eventd.engine.state.Slice;
import io.eventd.engine.state.StageState;
import java.util.Arrays;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.Supplier;

/** Stores the {@link WindowCursor}s of all metric versions, in one state entry for each key group. */
final class WindowCursorStore {
    /** Part of the state key, so it must never change. */
    private static final String SINGLETON_NAME = "cursors";

    private final StageState stageState;
    private final Map<Integer, Map<String, WindowCursor>> cursorsByKeyGroup = new HashMap<>();
    private final Map<Integer, byte[]> storedBytesByKeyGroup = new HashMap<>();

    WindowCursorStore(StageState stageState) {
        this.stageState = stageState;
    }

    /** Returns the stored cursor or else the initial one. {@link #saveCursors} keeps only those restored here. */
    WindowCursor restoreCursor(int keyGroup, String stateName, Supplier<WindowCursor> initialCursor) {
        byte[] stored = storedBytesByKeyGroup.computeIfAbsent(
                keyGroup, newKeyGroup -> stageState.getSingleton(keyGroup, SINGLETON_NAME));
        WindowCursor cursor = stored == null ? null : decodeCursors(stored).get(stateName);
        WindowCursor restored = cursor == null ? initialCursor.get() : cursor;
        cursorsByKeyGroup
                .computeIfAbsent(keyGroup, newKeyGroup -> new LinkedHashMap<>())
                .put(stateName, restored);
        return restored;
    }

    void saveCursors() {
        cursorsByKeyGroup.forEach((keyGroup, cursors) -> {
            byte[] encoded = encodeCursors(cursors);
            if (!Arrays.equals(encoded, storedBytesByKeyGroup.put(keyGroup, encoded))) {
                stageState.putSingleton(keyGroup, SINGLETON_NAME, encoded);
            }
        });
    }

    private static byte[] encodeCursors(Map<String, WindowCursor> cursors) {
        ByteWriter out = new ByteWriter();
        cursors.forEach((stateName, cursor) -> {
            out.writeString(stateName);
            out.writeSigned(cursor.firstOpenWindow);
            out.writeSigned(cursor.lastEmittedWindow);
            out.writeUnsigned(cursor.changedSlices.size());
            for (Slice slice : cursor.changedSlices) {
                out.writeSigned(slice.firstWindow());
                out.writeSigned(slice.lastWindow());
            }
        });
        return out.toByteArray();
    }

    private static Map<String, WindowCursor> decodeCursors(byte[] encoded) {
        Map<String, WindowCursor> cursors = new HashMap<>();
        for (ByteReader in = ByteReader.of(encoded); in.hasRemaining(); ) {
            String stateName = in.readString();
            WindowCursor cursor = new WindowCursor(in.readSigned(), in.readSigned());
            for (int sliceCount = in.readSize(); sliceCount > 0; sliceCount--) {
                cursor.changedSlices.add(new Slice(in.readSigned(), in.readSigned()));
            }
            cursors.put(stateName, cursor);
        }
        return cursors;
    }
}
