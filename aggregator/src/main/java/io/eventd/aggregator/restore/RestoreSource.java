package io.eventd.aggregator.restore;

import org.jspecify.annotations.Nullable;

/** Where the {@link RestorePlanner} finds a job's latest snapshot. */
public sealed interface RestoreSource {
    /** The job has no history, as in a run on files. The journal is not read. */
    record None() implements RestoreSource {}

    /**
     * The latest snapshot in a state directory, if it has any.
     *
     * @param healthy true if a running job is known to work with this state, so that reprocessing need not discard it
     */
    record Directory(StateDirectory stateDirectory, boolean healthy) implements RestoreSource {}

    /**
     * The snapshot that {@code flink run} was started with.
     *
     * @param savepoint the value of {@code -s}
     * @param highAvailability whether this is an application cluster that may restore a later checkpoint, whose location it does not pass to {@code
     *     main}
     */
    record FlinkRun(@Nullable String savepoint, boolean highAvailability) implements RestoreSource {}
}
