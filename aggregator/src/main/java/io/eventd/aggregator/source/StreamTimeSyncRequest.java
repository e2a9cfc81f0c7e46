package io.eventd.aggregator.source;

import org.apache.flink.api.connector.source.SourceEvent;

/**
 * Shares stream times between readers, which idle and new partitions need. The enumerator sends each reader the summary
 * of the previous sync, and the reader responds with its own. Flink orders source events with checkpoints, so no reader
 * receives a stream time from before a failover.
 */
record StreamTimeSyncRequest(long syncId, StreamTimesBySource streamTimes) implements SourceEvent {
    /** @param allHaveLag true if the last end offset check found lag on all of the reader's partitions */
    record Response(long syncId, StreamTimesBySource streamTimes, boolean allHaveLag) implements SourceEvent {}
}
