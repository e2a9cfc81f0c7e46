package io.eventd.engine.outbox;

import io.eventd.core.FatalException;

/** The error for committed output that the restored state did not produce. */
public final class StaleStateErrors {
    private StaleStateErrors() {}

    /** Creates the error. {@code restoredCheckpointId} is 0 if there is no state. */
    public static FatalException createStaleStateException(long restoredCheckpointId, long committedCheckpointId) {
        if (committedCheckpointId < restoredCheckpointId) {
            return new FatalException("The journal ends at checkpoint " + committedCheckpointId
                    + ", which does not match the saved state, of checkpoint " + restoredCheckpointId
                    + ". Either the journal's log was truncated, because a broker lost committed records, or a second"
                    + " pipeline runs under the same name. " + FatalException.REPROCESS_HINT);
        }
        String stateDescription = restoredCheckpointId == 0
                ? "there is no saved state here"
                : "the saved state, of checkpoint " + restoredCheckpointId + ", did not write them";
        return new FatalException("Results under this pipeline's name are committed through checkpoint "
                + committedCheckpointId
                + ", but " + stateDescription
                + ". Either a second pipeline runs under the same name, or the state is missing or"
                + " older than the results; continuing would publish wrong results. Give each pipeline its own name, or"
                + " start with the data directory that has the newest state. " + FatalException.REPROCESS_HINT);
    }
}
