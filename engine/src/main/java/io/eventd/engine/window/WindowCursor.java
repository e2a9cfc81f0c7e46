package io.eventd.engine.window;

import io.eventd.engine.state.Slice;
import java.util.HashSet;
import java.util.Set;

/** How far one key group has emitted the windows of one metric version. Both indexes only increase. */
final class WindowCursor {
    /** All earlier windows have been emitted as closed. */
    long firstOpenWindow;

    /** This window and all earlier ones have been emitted, closed or open, so each change to them is emitted too. */
    long lastEmittedWindow;

    /**
     * The slices of emitted windows whose changes have not been emitted yet. Their logs hold exactly those changes. It is
     * empty after a barrier, unless the metric's output lags.
     */
    final Set<Slice> changedSlices = new HashSet<>();

    WindowCursor(long firstOpenWindow, long lastEmittedWindow) {
        this.firstOpenWindow = firstOpenWindow;
        this.lastEmittedWindow = lastEmittedWindow;
    }

    /** Returns the first window that is open or has changes to emit. */
    long findFirstPendingWindow() {
        return changedSlices.stream().mapToLong(Slice::firstWindow).reduce(firstOpenWindow, Math::min);
    }

    void advanceTo(long newFirstOpenWindow, long newLastEmittedWindow) {
        firstOpenWindow = newFirstOpenWindow;
        lastEmittedWindow = Math.max(lastEmittedWindow, newLastEmittedWindow);
    }
}
