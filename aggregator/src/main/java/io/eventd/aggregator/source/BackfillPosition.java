package io.eventd.aggregator.source;

import io.eventd.engine.watermark.PartitionStreamTime;

/**
 * The checkpointed state of a {@link BackfillCursor}.
 *
 * @param finished true if it has reached its end, which in a table is not a fixed offset
 */
public record BackfillPosition(
        long backfillId, long nextOffset, boolean finished, PartitionStreamTime.State streamTimeState) {}
