package io.eventd.core.upgrade;

import io.eventd.core.journal.CheckpointProgress;
import io.eventd.core.journal.DefinitionHistory;
import org.jspecify.annotations.Nullable;

/** The last definition history in the journal, the highest committed checkpoint id, and the last committed progress if there is any. */
public record CommittedDefinitions(
        DefinitionHistory definitions,
        long checkpointId,
        @Nullable CheckpointProgress progress) {}
