package io.eventd.aggregator.storage;

import static java.nio.file.StandardCopyOption.ATOMIC_MOVE;
import static java.nio.file.StandardOpenOption.DSYNC;
import static java.nio.file.StandardOpenOption.WRITE;

import io.eventd.core.EventdException;
import io.eventd.core.FatalException;
import io.eventd.core.RetriableException;
import io.eventd.core.Throwables;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.flink.core.fs.FileSystem;
import org.apache.flink.core.fs.RecoverableFsDataOutputStream;
import org.apache.flink.util.FileUtils;
import org.apache.flink.util.function.FunctionWithException;
import org.slf4j.LoggerFactory;

/**
 * A file or directory in any of Flink's file systems. A failed operation throws a {@link FatalException} for a local
 * path, and a {@link RetriableException} for an object store.
 *
 * @param location a Flink path with a scheme. Unlike a URI, it is not percent-encoded
 */
public record StoragePath(String location) {
    private static final String LOCAL_PREFIX = "file://";

    public static StoragePath of(Path localPath) {
        return new StoragePath(LOCAL_PREFIX + localPath.toAbsolutePath().normalize());
    }

    /** Parses a Flink path, which is local if it has no scheme. */
    public static StoragePath parse(String flinkPath) {
        URI uri = new org.apache.flink.core.fs.Path(flinkPath).toUri();
        return uri.getScheme() == null || uri.getScheme().equals("file")
                ? of(Path.of(uri.getPath()))
                : new StoragePath(flinkPath.replaceFirst("/+$", ""));
    }

    public boolean isLocal() {
        return location.startsWith(LOCAL_PREFIX);
    }

    /** Returns empty for a path in an object store. */
    public Optional<Path> toLocalPath() {
        return isLocal() ? Optional.of(Path.of(location.substring(LOCAL_PREFIX.length()))) : Optional.empty();
    }

    public org.apache.flink.core.fs.Path toFlinkPath() {
        return new org.apache.flink.core.fs.Path(location);
    }

    public StoragePath resolve(String name) {
        return new StoragePath(location + "/" + name);
    }

    public StoragePath getParent() {
        return new StoragePath(location.substring(0, location.lastIndexOf('/')));
    }

    public String getName() {
        return location.substring(location.lastIndexOf('/') + 1);
    }

    /** In an object store, a directory exists only while it contains a file. */
    public boolean exists() {
        return access("read", fileSystem -> fileSystem.exists(toFlinkPath()));
    }

    /** Returns an empty list if this is not a directory. */
    public List<StoragePath> listEntries() {
        List<String> names = access("list", fileSystem -> {
            try {
                Path directory = toLocalPath().orElse(null);
                return directory != null
                        ? listLocalNames(directory)
                        : Stream.of(fileSystem.listStatus(toFlinkPath()))
                                .map(status -> status.getPath().getName())
                                .toList();
            } catch (FileNotFoundException | NoSuchFileException missing) {
                return List.of();
            }
        });
        return names.stream().map(this::resolve).toList();
    }

    /** Flink's local file system fails if an entry is deleted meanwhile, as a running job's checkpoints are. */
    private static List<String> listLocalNames(Path directory) throws IOException {
        if (!Files.isDirectory(directory)) {
            return List.of();
        }
        try (Stream<Path> entries = Files.list(directory)) {
            return entries.map(entry -> String.valueOf(entry.getFileName())).toList();
        }
    }

    /** Returns empty if the file does not exist. */
    Optional<Long> findModificationTime() {
        return access("read", fileSystem -> {
            try {
                return Optional.of(fileSystem.getFileStatus(toFlinkPath()).getModificationTime());
            } catch (FileNotFoundException deleted) {
                return Optional.empty();
            }
        });
    }

    public byte[] readBytes() {
        return access("read", fileSystem -> {
            try (InputStream in = fileSystem.open(toFlinkPath())) {
                return in.readAllBytes();
            }
        });
    }

    /**
     * Replaces the file atomically and durably. A local file gets permissions for its owner only.
     *
     * @param content must not be empty, because Flink takes an empty object for a directory
     */
    public void writeBytes(byte[] content) {
        access("write", fileSystem -> {
            Path file = toLocalPath().orElse(null);
            if (file != null) {
                Path tempFile = Files.createTempFile(Files.createDirectories(file.getParent()), "draft", null);
                try {
                    Files.move(Files.write(tempFile, content, WRITE, DSYNC), file, ATOMIC_MOVE);
                } finally {
                    Files.deleteIfExists(tempFile);
                }
            } else if (exists()) {
                // In the mode OVERWRITE, Flink's S3 file system deletes the object before it uploads the new one.
                try (RecoverableFsDataOutputStream out =
                        fileSystem.createRecoverableWriter().open(toFlinkPath())) {
                    out.write(content);
                    out.closeForCommit().commit();
                }
            } else {
                try (OutputStream out = fileSystem.create(toFlinkPath(), FileSystem.WriteMode.NO_OVERWRITE)) {
                    out.write(content);
                }
            }
            return true;
        });
    }

    /** Deletes the file, or the directory with its contents, if it exists. It follows no symbolic link. */
    public void delete() {
        access("delete", fileSystem -> {
            Path file = toLocalPath().orElse(null);
            if (file == null) {
                return fileSystem.delete(toFlinkPath(), true);
            }
            // Flink's local file system would delete the files that a link points to.
            FileUtils.deleteFileOrDirectory(file.toFile());
            return true;
        });
    }

    /** For obsolete files, which do no harm if they remain. */
    public void deleteQuietly() {
        try {
            delete();
        } catch (EventdException failure) {
            LoggerFactory.getLogger(StoragePath.class).debug("Failed to delete {}", this, failure);
        }
    }

    /** The AWS SDK reports failures with unchecked exceptions, which Flink's S3 file system passes on. */
    private <T> T access(String action, FunctionWithException<FileSystem, T, IOException> operation) {
        try {
            return operation.apply(toFlinkPath().getFileSystem());
        } catch (EventdException failure) {
            throw failure;
        } catch (IOException | RuntimeException failure) {
            String prefix = "Cannot " + action + " " + this + ": ";
            throw isLocal()
                    ? new FatalException(prefix + failure, failure)
                    : new RetriableException(
                            prefix + Throwables.getRootCauseMessage(failure)
                                    + ". Check the bucket, the credentials and the s3 options.",
                            failure);
        }
    }

    /** Returns a local path without its scheme. */
    @Override
    public String toString() {
        return toLocalPath().map(Path::toString).orElse(location);
    }
}
