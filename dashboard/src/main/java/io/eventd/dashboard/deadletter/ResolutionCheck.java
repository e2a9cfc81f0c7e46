package io.eventd.dashboard.deadletter;

import io.eventd.core.EventdException;
import io.eventd.core.result.DeadLetter;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Checks the dead letters of one request. If that fails, for example for lack of a plugin, they are still listed. */
final class ResolutionCheck {
    private final ResolutionReader reader;
    private @Nullable Predicate<DeadLetter> isResolved;
    private @Nullable String warning;

    ResolutionCheck(ResolutionReader reader) {
        this.reader = reader;
    }

    /** Returns null if it is unknown. */
    @Nullable
    Boolean checkResolved(DeadLetter deadLetter) {
        if (warning != null) {
            return null;
        }
        try {
            if (isResolved == null) {
                isResolved = reader.readResolved();
            }
            return isResolved.test(deadLetter);
        } catch (EventdException e) {
            warning = "The dashboard cannot tell which dead letters are resolved. " + e.getMessage();
            return null;
        }
    }

    /** Returns null unless a check has failed. */
    @Nullable
    String getWarning() {
        return warning;
    }
}
