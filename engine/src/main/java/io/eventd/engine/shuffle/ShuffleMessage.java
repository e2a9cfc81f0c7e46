package io.eventd.engine.shuffle;

import io.eventd.core.bytes.ByteReader;
import io.eventd.core.bytes.ByteWriter;
import io.eventd.core.journal.CheckpointProgress;
import io.eventd.core.journal.CommitMarker;
import io.eventd.core.journal.EventCounters;
import io.eventd.core.stored.JournalCodec;
import io.eventd.engine.state.Slice;
import io.eventd.engine.watermark.ProgressReport;
import java.util.List;
import java.util.function.Consumer;

/**
 * A message between stages. Encoded, it is one byte for the target key group, one for the type, and a body. Checkpoints
 * are aligned, so no message is ever stored.
 *
 * <p>The high-volume types are batches: a sender passes the result of {@code encodeHeader} to a {@link ShuffleBuffer}
 * and appends entries, and the decoded message is a view of those entries, not a copy.
 */
public sealed interface ShuffleMessage {
    static int readKeyGroup(byte[] message) {
        return message[0];
    }

    static ShuffleMessage decode(byte[] message) {
        ByteReader in = ByteReader.of(message);
        int keyGroup = in.readByte();
        return switch (ShuffleMessageType.read(in)) {
            case EVENTS -> new Events(keyGroup, in.readSize(), in.readUnsigned(), in);
            case ROWS -> new Rows(keyGroup, in.readSize(), in.readSize(), in);
            case PARTIAL_AGGREGATES -> PartialAggregates.decode(keyGroup, in);
            case PROGRESS -> new Progress(keyGroup, in);
            case COUNTERS -> Counters.decode(in);
            case TOP_N_PARTIALS -> TopNPartials.decode(keyGroup, in);
            case LATENESS_CUTOFFS -> LatenessCutoffs.decode(in);
            case OUTPUT_LAG -> OutputLag.decode(in);
            case CHECKPOINT_SUMMARY -> CheckpointSummary.decode(in);
            case OUTPUT_RECORDS -> new OutputRecords(keyGroup, in);
        };
    }

    /**
     * To the dedupe stage: events of one source, each with its dedupe id and its partition's stream time.
     *
     * @param backfillId {@link #LIVE} unless a backfill has read them
     */
    record Events(int keyGroup, int sourceIndex, long backfillId, ByteReader entries) implements ShuffleMessage {
        public static final long LIVE = 0;

        public static ByteWriter encodeHeader(int sourceIndex, long backfillId) {
            ByteWriter header = ShuffleMessageType.EVENTS.beginHeader();
            header.writeUnsigned(sourceIndex);
            header.writeUnsigned(backfillId);
            return header;
        }
    }

    /**
     * To a stream stage: keyed rows for one input of one operator.
     *
     * @param operatorIndex an index into the plan's keyed operators
     */
    record Rows(int keyGroup, int operatorIndex, int inputIndex, ByteReader entries) implements ShuffleMessage {
        public static ByteWriter encodeHeader(int operatorIndex, int inputIndex) {
            ByteWriter header = ShuffleMessageType.ROWS.beginHeader();
            header.writeUnsigned(operatorIndex);
            header.writeUnsigned(inputIndex);
            return header;
        }
    }

    /** To the window stage: the key and the accumulators of each group, for one slice of one metric. */
    record PartialAggregates(int keyGroup, int metricIndex, Slice slice, ByteReader entries) implements ShuffleMessage {
        public static ByteWriter encodeHeader(int metricIndex, Slice slice) {
            ByteWriter header = ShuffleMessageType.PARTIAL_AGGREGATES.beginHeader();
            header.writeUnsigned(metricIndex);
            header.writeSigned(slice.firstWindow());
            header.writeSigned(slice.lastWindow());
            return header;
        }

        private static PartialAggregates decode(int keyGroup, ByteReader in) {
            return new PartialAggregates(keyGroup, in.readSize(), new Slice(in.readSigned(), in.readSigned()), in);
        }
    }

    /**
     * To the dedupe, stream and window stages: one source reader's offsets and stream time at a barrier. The sender does not
     * know their parallelism, so it sends a copy to every key group, and each subtask uses that of its first one.
     */
    record Progress(int keyGroup, ByteReader body) implements ShuffleMessage {
        public static byte[] encodeBody(ProgressReport report) {
            return ShuffleMessageType.encodeJsonBody(report);
        }

        public static byte[] encode(int keyGroup, byte[] body) {
            return ShuffleMessageType.PROGRESS.encodeMessage(keyGroup, body);
        }

        /** Most copies are only forwarded or dropped, so the body is parsed on demand. */
        public ProgressReport parseReport() {
            return ShuffleMessageType.readJsonBody(body, ProgressReport.class);
        }
    }

    /** To key group 0 of the window stage: the outcomes of the records since the last barrier. */
    record Counters(EventCounters counters) implements ShuffleMessage {
        public byte[] encode() {
            return ShuffleMessageType.COUNTERS.encodeJsonMessage(KeyGroupAssignment.KEY_GROUP_ZERO, counters);
        }

        private static Counters decode(ByteReader in) {
            return new Counters(ShuffleMessageType.readJsonBody(in, EventCounters.class));
        }
    }

    /**
     * To the outbox stage: one key group's top N of one window, with an entry for each {@code per} value.
     *
     * @param correction true if the window had closed at an earlier barrier
     */
    record TopNPartials(int keyGroup, int metricIndex, long windowIndex, boolean correction, ByteReader entries)
            implements ShuffleMessage {
        public static ByteWriter encodeHeader(int metricIndex, long windowIndex, boolean correction) {
            ByteWriter header = ShuffleMessageType.TOP_N_PARTIALS.beginHeader();
            header.writeUnsigned(metricIndex);
            header.writeSigned(windowIndex);
            header.writeBoolean(correction);
            return header;
        }

        private static TopNPartials decode(int keyGroup, ByteReader in) {
            return new TopNPartials(keyGroup, in.readSize(), in.readSigned(), in.readBoolean(), in);
        }
    }

    /**
     * To the outbox stage: the lateness cutoff of each metric at this barrier, by metric index. Each subtask sends it to all
     * its key groups, so every subtask of the outbox stage receives it at any parallelism.
     */
    record LatenessCutoffs(List<Long> cutoffs) implements ShuffleMessage {
        public byte[] encode(int keyGroup) {
            return ShuffleMessageType.LATENESS_CUTOFFS.encodeJsonMessage(keyGroup, this);
        }

        private static LatenessCutoffs decode(ByteReader in) {
            return ShuffleMessageType.readJsonBody(in, LatenessCutoffs.class);
        }
    }

    /**
     * To every key group of the outbox stage, from a subtask that has deferred closed windows of a metric at a barrier,
     * or that holds a backfill's output or dead letters.
     *
     * @param watermark the subtask has emitted the windows that end at or before this time
     */
    record OutputLag(long checkpointId, int metricIndex, long watermark) implements ShuffleMessage {
        public void broadcast(Consumer<byte[]> downstream) {
            for (int keyGroup = 0; keyGroup < CommitMarker.KEY_GROUP_COUNT; keyGroup++) {
                downstream.accept(ShuffleMessageType.OUTPUT_LAG.encodeJsonMessage(keyGroup, this));
            }
        }

        private static OutputLag decode(ByteReader in) {
            return ShuffleMessageType.readJsonBody(in, OutputLag.class);
        }
    }

    /** To key group 0 of the outbox stage, which adds the {@link OutputLag}s and writes it to the journal. */
    record CheckpointSummary(CheckpointProgress progress) implements ShuffleMessage {
        public byte[] encode() {
            return ShuffleMessageType.CHECKPOINT_SUMMARY.encodeMessage(
                    KeyGroupAssignment.KEY_GROUP_ZERO, JournalCodec.encode(progress));
        }

        private static CheckpointSummary decode(ByteReader in) {
            return new CheckpointSummary((CheckpointProgress) JournalCodec.decode(in.copyRemaining()));
        }
    }

    /** To the outbox stage: serialized results, dead letters and journal entries. */
    record OutputRecords(int keyGroup, ByteReader entries) implements ShuffleMessage {
        public static ByteWriter encodeHeader() {
            return ShuffleMessageType.OUTPUT_RECORDS.beginHeader();
        }
    }
}
