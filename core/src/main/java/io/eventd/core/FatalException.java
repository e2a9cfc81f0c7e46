package io.eventd.core;

import org.jspecify.annotations.Nullable;

/** An expected failure that a retry cannot fix: the user has to change the configuration, the command or the data. */
public non-sealed class FatalException extends EventdException {
    private static final long serialVersionUID = 1;

    public FatalException(String message) {
        super(message, null);
    }

    public FatalException(String message, @Nullable Throwable cause) {
        super(message, cause);
    }

    /** Returns the error for stored data whose format version this build cannot read. */
    public static FatalException unsupportedFormat(String description, int version, int supportedVersion) {
        return new FatalException(description + " has format " + version + ", and this eventd reads format "
                + supportedVersion + ". Run the version of eventd that wrote it, or a later one.");
    }
}
