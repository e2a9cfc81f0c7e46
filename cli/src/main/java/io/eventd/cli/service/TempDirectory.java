package io.eventd.cli.service;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.apache.commons.io.file.PathUtils;

/** A temporary directory that {@link #close} deletes. */
public record TempDirectory(Path path) implements AutoCloseable {
    public static TempDirectory create() throws IOException {
        return new TempDirectory(Files.createTempDirectory("eventd-"));
    }

    @Override
    public void close() throws IOException {
        PathUtils.deleteDirectory(path);
    }
}
