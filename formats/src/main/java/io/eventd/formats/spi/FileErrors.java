package io.eventd.formats.spi;

import io.eventd.core.FatalException;
import java.io.EOFException;
import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.NoSuchFileException;
import java.util.zip.ZipException;

/** Translates I/O errors on an input file into messages for users. */
public final class FileErrors {
    private static final String CORRUPT_GZIP = "its gzip data is corrupt or truncated";

    private FileErrors() {}

    public static FatalException createReadError(String fileName, IOException cause) {
        String reason = switch (cause) {
            case NoSuchFileException e -> "there is no such file";
            case AccessDeniedException e -> "permission is denied";
            case EOFException e -> CORRUPT_GZIP;
            case ZipException e -> CORRUPT_GZIP;
            default -> cause.getMessage();
        };
        return new FatalException("Cannot read " + fileName + ": " + reason + ".", cause);
    }
}
