package io.eventd.engine.graph;

import io.eventd.core.config.CheckpointInterval;
import io.eventd.core.config.Pipeline;
import io.eventd.core.journal.DefinitionHistory;
import io.eventd.core.pipelinefile.PipelineFile;
import io.eventd.core.repair.RepairIndex;
import io.eventd.core.result.MetricRecord;
import io.eventd.core.stored.JournalCodec;
import io.eventd.core.upgrade.BackfillRequest;
import io.eventd.core.upgrade.CommittedDefinitions;
import io.eventd.core.upgrade.PlanningContext;
import io.eventd.core.upgrade.RetainedInput;
import io.eventd.core.upgrade.SnapshotMetadata;
import io.eventd.core.upgrade.UpgradePlan;
import io.eventd.core.upgrade.UpgradePlanner;
import io.eventd.engine.InputMode;
import io.eventd.engine.JobSpec;
import io.eventd.engine.ingest.IngestStage;
import io.eventd.engine.local.LocalStages;
import io.eventd.engine.outbox.InMemoryCommittedOutput;
import io.eventd.engine.outbox.SinkElement;
import io.eventd.engine.shuffle.KeyGroupAssignment;
import io.eventd.engine.stage.OutputLimits;
import io.eventd.engine.stage.StageContext;
import io.eventd.engine.state.InMemoryKeyValueStore;
import io.eventd.engine.state.StageState;
import io.eventd.engine.watermark.PartitionStreamTime;
import io.eventd.formats.InputFormats;
import java.io.IOException;
import java.io.ObjectOutputStream;
import java.io.OutputStream;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.function.IntPredicate;
import java.util.function.IntSupplier;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Runs the stages on one thread without Flink, so that a test controls every barrier, commit and restart. */
public final class StageTestHarness {
    /** The number of partitions in each topic. */
    public static final int PARTITION_COUNT = 2;

    static final OutputLimits DEFAULT_LIMITS = OutputLimits.forCheckpointInterval(CheckpointInterval.DEFAULT);
    private static final int MAX_DRAIN_CHECKPOINTS = 1000;
    private static final Comparator<MetricRecord> VERSION_ORDER = Comparator.comparingInt(MetricRecord::generation)
            .thenComparingLong(record -> record.isTrailing() ? record.windowEnd() : 0)
            .thenComparingLong(MetricRecord::events)
            .thenComparing(MetricRecord::closed);

    public final InMemoryCommittedOutput output = new InMemoryCommittedOutput();
    private final InMemoryInput input = new InMemoryInput();
    private final List<IngestStage> readers = new ArrayList<>();
    private final List<List<SinkElement>> sinkElements = new ArrayList<>();
    private JobSpec job;
    private LocalStages stages;

    /** What the backfills read in place of the input records. */
    public RepairIndex repairs = RepairIndex.EMPTY;

    /** Takes effect at the next start. */
    OutputLimits outputLimits;

    /** Takes effect at the next start. A small value makes the caches spill. */
    long maxHeapBytes = 1 << 30;

    /** A scan of the dead letters runs when this is complete. */
    CompletableFuture<Void> deadLetterScanGate = CompletableFuture.completedFuture(null);

    private Map<String, InMemoryKeyValueStore> stores;

    private long flinkCheckpointId;
    public Snapshot lastSnapshot;

    public record Snapshot(
            SnapshotMetadata state,
            Map<String, InMemoryKeyValueStore> stores,
            List<PartitionStreamTime.State> streamTimes,
            Map<String, InMemoryBackfillCursor.State> cursors) {}

    /** The parallelism of each job vertex. The sink is chained to the outbox. */
    record Parallelism(int source, int dedupe, int windows, int outbox) {
        static Parallelism of(int parallelism) {
            return new Parallelism(parallelism, parallelism, parallelism, parallelism);
        }

        int getForStage(String uid) {
            return switch (uid) {
                case "dedupe" -> dedupe;
                case LocalStages.OUTBOX_UID -> outbox;
                default -> windows;
            };
        }
    }

    public StageTestHarness(Pipeline pipeline, int parallelism) {
        this(pipeline, Parallelism.of(parallelism));
    }

    StageTestHarness(Pipeline pipeline, Parallelism parallelism) {
        this(pipeline, parallelism, DEFAULT_LIMITS);
    }

    StageTestHarness(Pipeline pipeline, Parallelism parallelism, OutputLimits outputLimits) {
        this.outputLimits = outputLimits;
        start(pipeline, DefinitionHistory.createInitial(pipeline), null, parallelism);
    }

    /** The pipeline has 5 s of out-of-orderness and 20 s of allowed lateness. */
    static Pipeline parsePipeline(String sourceSettings, String... metrics) {
        String yaml = "name: p\nsource: {topics: [in], time: {field: t, unit: s, out-of-order: 5s, lateness: 20s}"
                + sourceSettings + "}\nmetrics:\n  " + String.join("\n  ", metrics);
        return PipelineFile.parse(yaml, "test.yaml", Map.of());
    }

    public void start(Pipeline pipeline, DefinitionHistory definitions, Snapshot snapshot, int parallelism) {
        start(pipeline, definitions, snapshot, Parallelism.of(parallelism));
    }

    /**
     * Starts from {@code snapshot}, or with empty state if it is null, and reads the input after it. Uncommitted output
     * is lost.
     */
    void start(Pipeline pipeline, DefinitionHistory definitions, Snapshot snapshot, Parallelism parallelism) {
        assertSerializable(new JobSpec(pipeline, definitions, InputMode.STREAM));
        job = new JobSpec(
                pipeline, (DefinitionHistory) JournalCodec.decode(JournalCodec.encode(definitions)), InputMode.STREAM);
        flinkCheckpointId = snapshot == null ? 0 : snapshot.state().flinkCheckpointId();
        stores = copyStores(snapshot == null ? Map.of() : snapshot.stores());
        connectStages(parallelism);
        input.assignPartitions(
                job,
                readers,
                snapshot == null ? List.of() : snapshot.state().positions(),
                snapshot == null ? List.of() : snapshot.streamTimes(),
                snapshot == null ? Map.of() : snapshot.cursors());
    }

    /** Restarts from the last snapshot with {@code pipeline}, whose added and changed metrics are then backfilled. */
    public void upgrade(Pipeline pipeline, int parallelism) {
        UpgradePlan plan = UpgradePlanner.planResume(pipeline, lastSnapshot.state(), createPlanningContext());
        start(pipeline, plan.approve(true), lastSnapshot, parallelism);
    }

    /** Restarts from the last snapshot with a backfill of these metrics, or of all if there are none. */
    public void startBackfill(int parallelism, String... metricNames) {
        BackfillRequest request = new BackfillRequest(List.of(metricNames), null, BackfillRequest.OnMissingInput.FAIL);
        UpgradePlan plan =
                UpgradePlanner.planBackfill(job.pipeline(), lastSnapshot.state(), request, createPlanningContext());
        start(job.pipeline(), plan.approve(true), lastSnapshot, parallelism);
    }

    /** Starts {@code pipeline} without state, with a backfill of all metrics. */
    public void reprocessWithoutState(Pipeline pipeline, int parallelism) {
        RetainedInput retainedInput = RetainedInput.ofCompleteLogs(input.listLogRanges());
        UpgradePlan plan = UpgradePlanner.planReprocessWithoutState(
                pipeline, getCommittedDefinitions(), retainedInput, Instant.EPOCH);
        start(pipeline, plan.approve(true), null, parallelism);
    }

    PlanningContext createPlanningContext() {
        return PlanningContext.of(Instant.EPOCH, InputFormats::getFingerprint)
                .withCommittedProgress(output.findLastProgress());
    }

    public void restartFromLastSnapshot(int parallelism) {
        restartFromLastSnapshot(Parallelism.of(parallelism));
    }

    /** Makes the next start have anything from caches that spill at every update to caches that never spill. */
    void chooseHeapSize(Random random) {
        maxHeapBytes = 1L << random.nextInt(12, 26);
    }

    void restartFromLastSnapshot(Parallelism parallelism) {
        start(job.pipeline(), job.definitions(), lastSnapshot, parallelism);
    }

    /** Flink sends the job to its TaskManagers with Java serialization. */
    private static void assertSerializable(JobSpec spec) {
        try (ObjectOutputStream out = new ObjectOutputStream(OutputStream.nullOutputStream())) {
            out.writeObject(spec);
        } catch (IOException e) {
            throw new AssertionError(e);
        }
    }

    private void connectStages(Parallelism parallelism) {
        output.discardMarkerWaits();
        Stream.of(readers, sinkElements).forEach(List::clear);
        stages = new LocalStages(
                job,
                uid -> listSubtasks(parallelism.getForStage(uid)).stream()
                        .map(keyGroups -> createContext(uid, keyGroups))
                        .toList(),
                output,
                () -> {
                    sinkElements.add(new ArrayList<>());
                    return sinkElements.getLast()::add;
                });
        for (KeyGroupAssignment keyGroups : listSubtasks(parallelism.source())) {
            readers.add(new IngestStage(
                    job,
                    keyGroups,
                    (source, backfill) -> InputFormats.createDecoder(
                            source, backfill == null ? RepairIndex.EMPTY : repairs.before(backfill.repairsEndOffset())),
                    stages::processMessage));
        }
    }

    private static List<KeyGroupAssignment> listSubtasks(int parallelism) {
        return IntStream.range(0, parallelism)
                .mapToObj(subtask -> new KeyGroupAssignment(subtask, parallelism))
                .toList();
    }

    private StageContext createContext(String uid, KeyGroupAssignment keyGroups) {
        StageState state = new StageState(
                getStore(uid + "/catalog"),
                getStore(uid + "/contents"),
                keyGroups.firstKeyGroup(),
                keyGroups.lastKeyGroup());
        return new StageContext(
                job,
                keyGroups,
                state,
                job.toCheckpointId(flinkCheckpointId),
                outputLimits,
                maxHeapBytes,
                InputFormats::createDecoder,
                endOffset -> repairs.before(endOffset),
                action -> deadLetterScanGate.thenRun(() -> output.deadLetters.forEach(action)));
    }

    private InMemoryKeyValueStore getStore(String name) {
        return stores.computeIfAbsent(name, newName -> new InMemoryKeyValueStore());
    }

    private static Map<String, InMemoryKeyValueStore> copyStores(Map<String, InMemoryKeyValueStore> stores) {
        Map<String, InMemoryKeyValueStore> copies = new HashMap<>();
        stores.forEach((name, store) -> copies.put(name, store.copy()));
        return copies;
    }

    void sendEvent(int partition, String event) {
        sendEvent("in", partition, event);
    }

    void sendEvent(String topic, int partition, String event) {
        sendRecord(topic, partition, null, event, -1);
    }

    /** A null {@code value} is a tombstone. The records before a start without state are a table's snapshot. */
    public void sendRecord(String topic, int partition, String key, String value, long timestamp) {
        input.sendRecord(topic, partition, new InMemoryInput.InputRecord(key, value, timestamp));
    }

    /** Makes the readers withhold a stream time that a later event may still reset, as the real ones do. */
    public void withholdProvisionalTime() {
        input.reportsProvisionalTime = false;
    }

    /** Sets the wall clock time at which the tables were last fully read. An idle table is always fully read. */
    public void setFullyReadTime(long time) {
        input.fullyReadTime = time;
    }

    /** Makes the readers report that they have no backlog at {@code time}, which trailing windows then follow. */
    public void setWallClockTime(long time) {
        input.wallClockTime = time;
    }

    Snapshot completeCheckpoint() {
        return completeCheckpoint(false, subtask -> true);
    }

    Snapshot completeCheckpoint(boolean inputIdle, IntPredicate committingSubtasks) {
        return completeCheckpoint(topic -> inputIdle, committingSubtasks);
    }

    /** Completes a checkpoint, and commits the transactions of {@code committingSubtasks}. */
    public Snapshot completeCheckpoint(Predicate<String> idleTopics, IntPredicate committingSubtasks) {
        long checkpointId = job.toCheckpointId(++flinkCheckpointId);
        for (IngestStage reader : readers) {
            reader.prepareCheckpoint(input.createProgress(reader, checkpointId, idleTopics), List.of());
        }
        stages.prepareCheckpoint(checkpointId);
        IntStream.range(0, sinkElements.size())
                .filter(committingSubtasks)
                .forEach(subtask -> output.commitElements(sinkElements.get(subtask), job.definitions()));
        lastSnapshot = new Snapshot(
                input.createMetadata(flinkCheckpointId),
                copyStores(stores),
                input.snapshotStreamTimes(),
                input.snapshotCursors());
        return lastSnapshot;
    }

    /** Makes the unfinished backfills read on in each partition, as many records as {@code maxRecords} returns for it. */
    public void readBackfills(IntSupplier maxRecords) {
        input.readBackfills(maxRecords);
    }

    public void readBackfills(int maxRecordsPerPartition) {
        readBackfills(() -> maxRecordsPerPartition);
    }

    /** Reads all backfills, closes all windows, and completes checkpoints until all output is committed. */
    public void drainOutput() {
        readBackfills(Integer.MAX_VALUE);
        for (int count = 0; count < MAX_DRAIN_CHECKPOINTS; count++) {
            completeCheckpoint(true, subtask -> true);
            if (!output.hasPendingOutput()) {
                return;
            }
        }
        throw new AssertionError("Output still lags after " + MAX_DRAIN_CHECKPOINTS + " checkpoints.");
    }

    public JobSpec job() {
        return job;
    }

    CommittedDefinitions getCommittedDefinitions() {
        return new CommittedDefinitions(job.definitions(), lastSnapshot.state().checkpointId(), null);
    }

    long getWindowStateTransferredBytes() {
        return getStore("windows/catalog").transferredBytes()
                + getStore("windows/contents").transferredBytes();
    }

    long countTables() {
        return Stream.of("dedupe", "windows", "outbox")
                .mapToLong(uid -> getStore(uid + "/catalog").countEntries())
                .sum();
    }

    static String formatResultName(MetricRecord record) {
        String unboundedStart = record.isTrailing() ? "current" : "total";
        String start = record.windowStart() == null ? unboundedStart : String.valueOf(record.windowStart() / 1000);
        return record.metric() + " " + start + " " + record.dimensionValue();
    }

    /**
     * Returns the latest payloads by "metric startSecond group". Fails if a version does not increase, or a retraction
     * has no result to retract.
     */
    public Map<String, String> readLatestPayloads() {
        Map<String, MetricRecord> latest = new TreeMap<>();
        for (MetricRecord record : output.results) {
            MetricRecord previous = latest.put(formatResultName(record), record);
            boolean retractsNothing = record.payload() == null && (previous == null || previous.payload() == null);
            if (retractsNothing || (previous != null && VERSION_ORDER.compare(previous, record) >= 0)) {
                throw new AssertionError(record + " came after " + previous);
            }
        }
        Map<String, String> payloads = new TreeMap<>();
        latest.forEach((name, record) -> payloads.put(name, record.payload()));
        payloads.values().removeIf(payload -> payload == null);
        return payloads;
    }
}
