package io.eventd.cli.load;

import java.io.BufferedOutputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;

/**
 * Maps each offset of a partition to a line number in its source file. It is stored on disk, since files may be very
 * large.
 */
final class LineIndex implements AutoCloseable {
    private final Path path;
    private final DataOutputStream out;

    LineIndex(Path directory) throws IOException {
        path = Files.createTempFile(directory, "lines", null);
        out = new DataOutputStream(new BufferedOutputStream(Files.newOutputStream(path)));
    }

    void appendLineNumber(long lineNumber) throws IOException {
        out.writeLong(lineNumber);
    }

    /** Valid only after {@link #close}. */
    long readLineNumber(long offset) {
        try (RandomAccessFile in = new RandomAccessFile(path.toFile(), "r")) {
            in.seek(offset * Long.BYTES);
            return in.readLong();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    @Override
    public void close() throws IOException {
        out.close();
    }
}
