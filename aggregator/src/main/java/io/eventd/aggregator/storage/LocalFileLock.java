package io.eventd.aggregator.storage;

import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.WRITE;

import io.eventd.core.FatalException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.channels.FileChannel;
import java.nio.channels.OverlappingFileLockException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;

/** A lock of the operating system, which releases it when the process exits. */
record LocalFileLock(FileChannel channel) implements StorageLock {
    static Optional<StorageLock> tryAcquire(Path file, Mode mode) {
        try {
            Files.createDirectories(file.getParent());
            FileChannel channel = FileChannel.open(file, CREATE, READ, WRITE);
            if (tryLock(channel, mode)) {
                return Optional.of(new LocalFileLock(channel));
            }
            channel.close();
            return Optional.empty();
        } catch (IOException failure) {
            throw new FatalException("Cannot use the data directory " + file.getParent() + ": " + failure, failure);
        }
    }

    private static boolean tryLock(FileChannel channel, Mode mode) throws IOException {
        try {
            return channel.tryLock(0, Long.MAX_VALUE, mode == Mode.SHARED) != null;
        } catch (OverlappingFileLockException heldByThisProcess) {
            return false;
        }
    }

    @Override
    public void close() {
        try {
            channel.close();
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
    }
}
