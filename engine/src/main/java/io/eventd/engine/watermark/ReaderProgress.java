package io.eventd.engine.watermark;

import io.eventd.core.journal.CheckpointProgress;
import java.util.List;

/**
 * The position of one source reader at a checkpoint barrier.
 *
 * @param sources indexed like the plan's sources
 * @param backfills one for each source of each backfill
 */
public record ReaderProgress(
        long checkpointId,
        List<CheckpointProgress.PartitionPosition> partitions,
        List<SourceProgress> sources,
        List<BackfillSourceProgress> backfills) {}
