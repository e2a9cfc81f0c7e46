package io.eventd.audit.sort;

import io.eventd.core.FatalException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.Set;
import java.util.stream.Stream;

/** The temporary directory to which sorters spill. It is deleted on close and on JVM shutdown. */
public final class SpillDirectory implements AutoCloseable {
    private static final int OPERATOR_INPUTS_PER_BUFFER = 16;

    private final long sortBufferBytes;
    private final Path directory;
    private final Set<ExternalSorter> spillingSorters = new HashSet<>();
    private final Thread shutdownHook = new Thread(this::deleteDirectory);

    public SpillDirectory(long sortBufferBytes) {
        this.sortBufferBytes = sortBufferBytes;
        try {
            directory = Files.createTempDirectory("eventd-audit");
        } catch (IOException e) {
            throw createIoError(e);
        }
        Runtime.getRuntime().addShutdownHook(shutdownHook);
    }

    public ExternalSorter createSorter() {
        return createSorter(1);
    }

    /** Creates one of {@code sorterCount} sorters that are filled concurrently and share one sort buffer. */
    public ExternalSorter createSorter(long sorterCount) {
        return new ExternalSorter(this, sortBufferBytes / sorterCount, sortBufferBytes);
    }

    /** Creates a sorter for one input of a keyed operator. A plan may have dozens, so each gets a part of the buffer. */
    public ExternalSorter createInputSorter() {
        return createSorter(OPERATOR_INPUTS_PER_BUFFER);
    }

    Path createFile(ExternalSorter owner) throws IOException {
        spillingSorters.add(owner);
        return Files.createTempFile(directory, "rows", null);
    }

    void unregisterSorter(ExternalSorter owner) {
        spillingSorters.remove(owner);
    }

    static FatalException createIoError(IOException cause) {
        return new FatalException(
                "The audit cannot use its temporary files under " + System.getProperty("java.io.tmpdir") + ": "
                        + cause.getMessage()
                        + "\nFree disk space there, or audit a smaller range with --from and --to.",
                cause);
    }

    @Override
    public void close() {
        Set.copyOf(spillingSorters).forEach(ExternalSorter::close);
        deleteDirectory();
        Runtime.getRuntime().removeShutdownHook(shutdownHook);
    }

    private void deleteDirectory() {
        try (Stream<Path> files = Files.list(directory)) {
            for (Path file : files.toList()) {
                Files.deleteIfExists(file);
            }
            Files.delete(directory);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
