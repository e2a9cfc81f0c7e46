package io.eventd.cli.load;

import io.eventd.cli.load.InputFiles.Input;
import io.eventd.cli.terminal.ProgressIndicator;
import io.eventd.core.Limits;
import io.eventd.core.event.Event;
import io.eventd.core.metric.CompiledSource;
import io.eventd.core.result.RejectedException;
import io.eventd.formats.spi.FileRecord;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.PriorityQueue;

/**
 * Sends files to a live topic. Each file keeps its order, and several files are merged by event time: if they were sent
 * one after another, events would be late wherever their time ranges overlap. The files of tables are sent first, one after another.
 */
public final class FileSender {
    private static final int MAX_REPORTED_LOCATIONS = 10;
    private static final int PROGRESS_UPDATE_MASK = 0xFFF;

    private final InputFiles files;
    private final TopicWriter writer;
    private final Map<CompiledSource, DryRunDecoder> decoders = new HashMap<>();
    private final Map<Input, TableRecordWriter> tableWriters = new HashMap<>();
    private final long maxEventTime = System.currentTimeMillis() + Limits.MAX_FUTURE_MILLIS;
    private final List<String> failedLocations = new ArrayList<>();
    private long failureCount;

    /** The number of records that were too large to send, and the {@code file:line} locations of the first ones. */
    public record SendFailures(long count, List<String> locations) {}

    private record PendingRecord(int fileIndex, Input input, FileRecord record, long eventTime) {}

    public FileSender(InputFiles files, TopicWriter writer) {
        this.files = files;
        this.writer = writer;
    }

    public SendFailures sendAll() {
        PriorityQueue<PendingRecord> pendingRecords = new PriorityQueue<>(
                Comparator.comparingLong(PendingRecord::eventTime).thenComparingInt(PendingRecord::fileIndex));
        for (int fileIndex = 0; fileIndex < files.getInputs().size(); fileIndex++) {
            enqueueNextRecord(fileIndex, pendingRecords);
        }
        try (ProgressIndicator progress = files.createProgressIndicator("Sending")) {
            for (long sentCount = 0; !pendingRecords.isEmpty(); sentCount++) {
                PendingRecord pending = pendingRecords.remove();
                sendRecord(pending.input, pending.record);
                enqueueNextRecord(pending.fileIndex, pendingRecords);
                if ((sentCount & PROGRESS_UPDATE_MASK) == 0) {
                    progress.setProgress(files.getBytesRead());
                }
            }
            writer.flush();
        }
        synchronized (this) {
            return new SendFailures(failureCount, List.copyOf(failedLocations));
        }
    }

    private void enqueueNextRecord(int fileIndex, PriorityQueue<PendingRecord> pendingRecords) {
        Input input = files.getInputs().get(fileIndex);
        FileRecord record = input.file().readRecord();
        if (record != null) {
            pendingRecords.add(new PendingRecord(fileIndex, input, record, getMergeTime(input, record)));
        }
    }

    /**
     * A record that cannot advance the stream time sorts first, so that it does not block the rest of its file. A
     * single file needs no merging, and is not decoded. Tables sort first too, so that lookups find their rows.
     */
    private long getMergeTime(Input input, FileRecord record) {
        if (files.getInputs().size() == 1 || input.isTable()) {
            return Long.MIN_VALUE;
        }
        try {
            Event event =
                    decoders.computeIfAbsent(input.source(), DryRunDecoder::new).decode(input.topic(), record);
            return event == null || event.eventTime > maxEventTime ? Long.MIN_VALUE : event.eventTime;
        } catch (RejectedException _) {
            return Long.MIN_VALUE;
        }
    }

    private void sendRecord(Input input, FileRecord record) {
        long lineNumber = record.lineNumber();
        if (record.value().length > Limits.MAX_EVENT_BYTES) {
            recordFailure(input, lineNumber);
        } else if (input.isTable()) {
            tableWriters
                    .computeIfAbsent(input, _ -> new TableRecordWriter(input, writer))
                    .writeRecord(record, () -> recordFailure(input, lineNumber));
        } else {
            String topic = input.topic();
            writer.writeFileRecord(
                    topic,
                    writer.selectNextPartition(topic),
                    record.value(),
                    record.layoutHeader(),
                    () -> recordFailure(input, lineNumber));
        }
    }

    private synchronized void recordFailure(Input input, long lineNumber) {
        if (failureCount++ < MAX_REPORTED_LOCATIONS) {
            failedLocations.add(input.file().getName() + ":" + lineNumber);
        }
    }
}
