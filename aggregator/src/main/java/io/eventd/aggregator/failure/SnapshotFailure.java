package io.eventd.aggregator.failure;

import io.eventd.core.FatalException;
import io.eventd.core.RetriableException;
import org.jspecify.annotations.Nullable;

/** An exception for a checkpoint or savepoint whose files are missing, damaged or unreadable. */
public sealed interface SnapshotFailure {
    String getLocation();

    final class FatalSnapshotException extends FatalException implements SnapshotFailure {
        private static final long serialVersionUID = 1;

        private final String location;

        public FatalSnapshotException(String location, String message, @Nullable Throwable cause) {
            super(message, cause);
            this.location = location;
        }

        @Override
        public String getLocation() {
            return location;
        }
    }

    final class RetriableSnapshotException extends RetriableException implements SnapshotFailure {
        private static final long serialVersionUID = 1;

        private final String location;

        RetriableSnapshotException(String location, String message, Throwable cause) {
            super(message, cause);
            this.location = location;
        }

        @Override
        public String getLocation() {
            return location;
        }
    }
}
