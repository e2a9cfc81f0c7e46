package io.eventd.testing;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;

/** The first segment file of a partition of an embedded broker, and the size that it had at some time. */
public record LogSegment(Path file, long sizeBytes) {
    /** Records the current size of partition 0 of {@code topic}. */
    public static LogSegment capture(Path brokerDirectory, String topic) {
        Path file = brokerDirectory.resolve("data").resolve(topic + "-0").resolve("0".repeat(20) + ".log");
        try {
            return new LogSegment(file, Files.size(file));
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
    }

    /** Removes the records that were appended since the capture, as a power loss does. The broker must be down. */
    public void truncate() {
        try (FileChannel channel = FileChannel.open(file, StandardOpenOption.WRITE)) {
            channel.truncate(sizeBytes);
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
    }
}
