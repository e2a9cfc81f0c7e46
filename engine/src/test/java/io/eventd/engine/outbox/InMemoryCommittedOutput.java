package io.eventd.engine.outbox;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.eventd.core.journal.CheckpointProgress;
import io.eventd.core.journal.CommitMarker;
import io.eventd.core.journal.DefinitionHistory;
import io.eventd.core.result.DeadLetter;
import io.eventd.core.result.MetricRecord;
import io.eventd.core.stored.JournalCodec;
import io.eventd.engine.output.OutputHeaders;
import io.eventd.engine.output.OutputRecord;
import io.eventd.engine.output.OutputTopic;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.function.Predicate;
import java.util.stream.Collectors;

/** The outbox output that a test has committed. */
public final class InMemoryCommittedOutput implements CommittedOutput {
    public final List<MetricRecord> results = new ArrayList<>();
    public final List<DeadLetter> deadLetters = new ArrayList<>();

    /** The headers of each element of {@link #results}. */
    public final List<Map<String, String>> resultHeaders = new ArrayList<>();

    public final NavigableMap<Long, CheckpointProgress> progressByCheckpoint = new TreeMap<>();
    public final List<CommitMarker> committedMarkers = new ArrayList<>();
    public long maxTransactionBytes;

    /** The last ones in the journal, which lag behind the job's until its first checkpoint is committed. */
    public DefinitionHistory definitions;

    private final List<OutputRecord> resultRecords = new ArrayList<>();
    private final List<MarkerWait> markerWaits = new ArrayList<>();
    private final CommitMarker[] markers = new CommitMarker[CommitMarker.KEY_GROUP_COUNT];

    private record MarkerWait(Predicate<CommitMarker> condition, CompletableFuture<Void> future) {}

    /** Commits and clears the elements that one subtask sent to its sink. */
    public void commitElements(List<SinkElement> elements, DefinitionHistory jobDefinitions) {
        OutputHeaders<Map.Entry<String, String>> headers =
                new OutputHeaders<>(jobDefinitions, (name, value) -> Map.entry(name, new String(value, UTF_8)));
        long transactionBytes = 0;
        for (SinkElement element : elements) {
            switch (element) {
                case SinkElement.TransactionEnd(CommitMarker marker, Runnable onCommitted) -> {
                    Arrays.fill(markers, marker.firstKeyGroup(), marker.lastKeyGroup() + 1, marker);
                    committedMarkers.add(marker);
                    onCommitted.run();
                    transactionBytes = 0;
                }
                case SinkElement.RecordBatch batch -> {
                    transactionBytes += batch.records().remaining();
                    maxTransactionBytes = Math.max(maxTransactionBytes, transactionBytes);
                    batch.decodeRecords()
                            .forEach(record -> addRecord(record, headers.getHeaders(record, batch.checkpointId())));
                }
            }
        }
        elements.clear();
        completeFutures();
    }

    private void addRecord(OutputRecord record, List<Map.Entry<String, String>> headers) {
        if (record.topic().containsResults()) {
            results.add(MetricRecord.parse(record.value()));
            resultRecords.add(record);
            resultHeaders.add(headers.stream().collect(Collectors.toMap(Map.Entry::getKey, Map.Entry::getValue)));
        } else if (record.topic() == OutputTopic.DEAD_LETTERS) {
            deadLetters.add(DeadLetter.parse(record.value()));
        } else {
            switch (JournalCodec.decode(record.value())) {
                case CheckpointProgress progress -> progressByCheckpoint.put(progress.checkpointId(), progress);
                case DefinitionHistory history -> definitions = history;
                default -> {}
            }
        }
    }

    public boolean hasBacklog() {
        return Arrays.stream(markers).anyMatch(marker -> marker.backlog() != null);
    }

    /** Returns true if the last transactions left output in the outbox, windows in the window stage, or a backfill unfinished. */
    public boolean hasPendingOutput() {
        return hasBacklog()
                || !findLastProgress().backfills().isEmpty()
                || !progressByCheckpoint.lastEntry().getValue().laggingMetrics().isEmpty();
    }

    @Override
    public CommitMarker findLastMarker(int keyGroup) {
        return markers[keyGroup];
    }

    @Override
    public CheckpointProgress findLastProgress() {
        return progressByCheckpoint.isEmpty()
                ? null
                : progressByCheckpoint.lastEntry().getValue();
    }

    @Override
    public CompletableFuture<Void> awaitMarkers(Predicate<CommitMarker> condition) {
        CompletableFuture<Void> future = new CompletableFuture<>();
        markerWaits.add(new MarkerWait(condition, future));
        return future;
    }

    /** Drops the futures of {@link #awaitMarkers}, as the end of a job does. */
    public void discardMarkerWaits() {
        markerWaits.clear();
    }

    private void completeFutures() {
        markerWaits.removeIf(wait -> Arrays.stream(markers)
                        .allMatch(marker -> marker != null && wait.condition().test(marker))
                && wait.future().complete(null));
    }

    /** Scans at once, so the results of the next checkpoint are not among those that it visits. */
    @Override
    public CompletableFuture<Void> scanResults(long minTimestamp, RecordVisitor visitor) {
        resultRecords.forEach(record -> visitor.visit(record.key(), record.value(), Long.MAX_VALUE));
        return CompletableFuture.completedFuture(null);
    }

    @Override
    public void forEachResult(long minTimestamp, ResultVisitor visitor) {
        for (int index = 0; index < results.size(); index++) {
            long checkpointId = Long.parseLong(resultHeaders.get(index).get(CommitMarker.CHECKPOINT_HEADER));
            visitor.visit(results.get(index), checkpointId, Long.MAX_VALUE);
        }
    }
}
