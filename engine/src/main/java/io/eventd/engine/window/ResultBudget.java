package io.eventd.engine.window;

import java.util.OptionalLong;

/** Limits the windows that one key group emits in full at one barrier. Windows must be requested in order. */
final class ResultBudget {
    private final long firstOpenWindow;
    private final long maxResults;
    private long resultCount;
    private OptionalLong firstDeferredWindow = OptionalLong.empty();

    /** @param firstOpenWindow it and later windows are deferred only if a closed window is */
    ResultBudget(long maxResults, long firstOpenWindow) {
        this.firstOpenWindow = firstOpenWindow;
        this.maxResults = Math.max(1, maxResults);
    }

    /** Returns false if the window is deferred to a later barrier, as are then all later windows. */
    boolean tryAdmitWindow(long windowIndex) {
        if (resultCount >= maxResults && windowIndex < firstOpenWindow && firstDeferredWindow.isEmpty()) {
            firstDeferredWindow = OptionalLong.of(windowIndex);
        }
        return firstDeferredWindow.isEmpty();
    }

    void consumeResults(int count) {
        resultCount += count;
    }

    long getResultCount() {
        return resultCount;
    }

    OptionalLong getFirstDeferredWindow() {
        return firstDeferredWindow;
    }
}
