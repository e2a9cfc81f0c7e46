package io.eventd.aggregator.storage;

import java.util.Optional;

/** A lock between processes, which also ends when its process dies. Closing it again has no effect. */
public sealed interface StorageLock extends AutoCloseable permits LocalFileLock, LeaseLock {
    enum Mode {
        SHARED,
        EXCLUSIVE
    }

    /** Returns empty if a live process holds a conflicting lock. */
    static Optional<StorageLock> tryAcquire(StoragePath path, Mode mode) {
        return path.toLocalPath()
                .map(file -> LocalFileLock.tryAcquire(file, mode))
                .orElseGet(() -> LeaseLock.tryAcquire(path, mode));
    }

    @Override
    void close();
}
