package io.eventd.engine.graph;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.entry;

import io.eventd.core.bytes.ByteReader;
import io.eventd.core.bytes.ByteWriter;
import io.eventd.core.bytes.BytesDictionary;
import io.eventd.core.journal.CommitMarker;
import io.eventd.engine.shuffle.KeyGroupAssignment;
import io.eventd.engine.state.PagedHashTable;
import io.eventd.engine.state.Slice;
import io.eventd.engine.state.StageState;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What a large set of distinct values costs in state, and how the sets of state format 2 are migrated. */
class DistinctStateTest {
    private static final int VALUE_COUNT = 40_000;

    /** A few pages. The values themselves take 400 KB. */
    private static final long MAX_UPDATE_BYTES = 52 << 10;

    private static final String FILTERED_COUNTS = "n: count(distinct u), f: count(distinct u) filter (where k = 1)";

    private static final BytesDictionary GROUP_KEYS = new BytesDictionary();
    private static final ByteReader GROUP_KEY = ByteReader.of("global".getBytes(UTF_8));
    private static final int KEY_GROUP =
            KeyGroupAssignment.assignKeyGroup(GROUP_KEYS.computeStableHash(GROUP_KEYS.add(GROUP_KEY)));

    /** Without {@code emit: live}, the events correct a closed window or reopen a closed session. */
    @ParameterizedTest
    @ValueSource(
            strings = {
                "window: {size: 10m, slide: 1m}, emit: live",
                "window: {size: 10m, slide: 1m}, having: n > 5",
                "window: {size: 10m, slide: 1m}, by: [k], emit: live, top: {n: 1, by: n}",
                "window: {size: 7d, slide: 1d}, emit: live",
                "window: {gap: 1m}, emit: live",
                "window: {gap: 1m}"
            })
    void oneMoreEventTransfersFewPages(String settings) {
        StageTestHarness harness = createHarness(settings);
        sendValues(harness, 0, 0, VALUE_COUNT);
        closeWindows(harness);

        assertThat(measureUpdateBytes(harness, 1, 77)).isLessThan(MAX_UPDATE_BYTES);
        assertThat(measureUpdateBytes(harness, 1, VALUE_COUNT)).isLessThan(MAX_UPDATE_BYTES);
        closeWindows(harness);
        assertThat(harness.readLatestPayloads().get("m 0 global")).contains("\"n\":" + (VALUE_COUNT + 1) + "}");
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 70})
    void mergingSessionsMovesOnlyTheSmallerSet(int largeSessionTime) {
        StageTestHarness harness = createHarness("window: {gap: 1m}, emit: live");
        sendValues(harness, largeSessionTime, 0, VALUE_COUNT);
        // Ten long values, which need a table, and one value that both sessions have.
        for (int index = 0; index < 10; index++) {
            harness.sendEvent(0, "{\"t\":%d,\"u\":\"%s\"}".formatted(70 - largeSessionTime, "x".repeat(1700 + index)));
        }
        sendValues(harness, 70 - largeSessionTime, 5, 6);
        harness.completeCheckpoint();
        long tableCount = harness.countTables();

        assertThat(measureUpdateBytes(harness, 35, 6)).isLessThan(2 * MAX_UPDATE_BYTES);
        assertThat(harness.readLatestPayloads()).hasSize(1).containsEntry("m 0 global", formatCount(VALUE_COUNT + 10));
        assertThat(harness.countTables()).isLessThan(tableCount);
    }

    @Test
    void spillsSetThatGrowsInSmallSteps() {
        StageTestHarness harness = createHarness("window: {size: 10m, slide: 1m}, emit: live");
        for (int value = 0; value < 10_000; value += 100) {
            sendValues(harness, 0, value, value + 100);
            harness.completeCheckpoint();
        }

        assertThat(measureUpdateBytes(harness, 1, 77)).isLessThan(MAX_UPDATE_BYTES);
        closeWindows(harness);
        assertThat(harness.readLatestPayloads()).containsEntry("m 0 global", formatCount(10_000));
    }

    @Test
    void tableCountIsLinearInPaneCount() {
        int paneCount = 60;
        StageTestHarness harness = createHarness("window: {size: 60s, slide: 1s}");
        sendValues(harness, 0, paneCount * paneCount, paneCount * paneCount + 100);
        // The sets have spilled. Every pair of panes shares one value, so every range of windows gains a count.
        for (int later = 0; later < paneCount; later++) {
            for (int earlier = 0; earlier < paneCount; earlier++) {
                int value = Math.min(earlier, later) * paneCount + Math.max(earlier, later);
                sendValues(harness, later, value, value + 1);
            }
        }
        closeWindows(harness);

        assertThat(harness.readLatestPayloads())
                .containsEntry("m 0 global", formatCount(paneCount * (paneCount + 1) / 2 + 100));
        assertThat(harness.countTables()).isLessThan(5L * paneCount);
    }

    @Test
    void migratesSlidingWindowSetsFromPagesAndLogs() {
        StageTestHarness harness = createHarness("window: {size: 20s, slide: 10s}");
        StageState state = openStateAsFormat2(harness);
        PagedHashTable first = openTable(harness, state, "panes", new Slice(0, 1));
        putEntry(first, out -> writeInlineSet(1000, 1000 + VALUE_COUNT, writeEventCount(VALUE_COUNT, out)));
        appendEntry(first, out -> writeInlineSet(500, 1100, writeEventCount(600, out)));
        appendEntry(
                openTable(harness, state, "panes", new Slice(1, 2)),
                out -> writeInlineSet(400, 750, writeEventCount(350, out)));

        harness.restartFromLastSnapshot(2);
        harness.completeCheckpoint();
        harness.restartFromLastSnapshot(3);
        sendValues(harness, 25, 390, 410);
        closeWindows(harness);
        assertThat(measureUpdateBytes(harness, 25, 2000)).isLessThan(MAX_UPDATE_BYTES);

        assertThat(harness.readLatestPayloads())
                .hasSize(3)
                .containsEntry("m 0 global", formatCount(VALUE_COUNT + 500))
                .containsEntry("m 10 global", formatCount(VALUE_COUNT + 610))
                .containsEntry("m 20 global", formatCount(361));
    }

    @ParameterizedTest
    @ValueSource(longs = {1 << 16, 1 << 30})
    void migratesSeparateSetsOfCallsThatDifferInFilter(long maxHeapBytes) {
        StageTestHarness harness = new StageTestHarness(
                StageTestHarness.parsePipeline("", "m: {window: 1m, emit: live, values: {" + FILTERED_COUNTS + "}}"),
                1);
        StageState state = openStateAsFormat2(harness);
        BytesDictionary storedKeys = new BytesDictionary();
        IntStream.range(0, 3000).forEach(value -> storedKeys.add(createValueKey(0, value)));
        IntStream.range(0, 1000).forEach(value -> storedKeys.add(createValueKey(1, value)));
        openTable(harness, state, "members", Slice.of(0))
                .updateEntries(storedKeys, 80_000, (keyIndex, oldValue, emptyValue) -> true);
        PagedHashTable pane = openTable(harness, state, "panes", Slice.of(0));
        // The event count, then each call's external count and the size of its inline set.
        putEntry(pane, out -> IntStream.of(3000, 3000, 0, 1000, 0).forEach(out::writeUnsigned));
        appendEntry(pane, out -> {
            writeInlineSet(2990, 3010, writeEventCount(20, out));
            writeInlineSet(2995, 3005, out);
        });

        harness.maxHeapBytes = maxHeapBytes;
        harness.restartFromLastSnapshot(2);
        harness.completeCheckpoint();
        harness.restartFromLastSnapshot(3);
        sendValues(harness, 1, 900, 1100);
        sendValues(harness, 1, 3000, 3020);
        harness.completeCheckpoint();

        assertThat(harness.readLatestPayloads()).containsExactly(entry("m 0 global", "{\"n\":3020,\"f\":1125}"));
    }

    @Test
    void countsMoreFilteredCallsThanMaskHasBits() {
        List<Integer> limits = IntStream.range(0, 70).boxed().toList();
        String values = limits.stream()
                .map("n%1$d: count(distinct u) filter (where v < %1$d)"::formatted)
                .collect(joining(", "));
        StageTestHarness harness =
                new StageTestHarness(StageTestHarness.parsePipeline("", "m: {values: {" + values + "}}"), 1);
        for (int round = 1; round >= 0; round--) {
            for (int value : limits) {
                harness.sendEvent(0, "{\"t\":0,\"u\":%d,\"v\":%d}".formatted(value, value + 20 * round));
            }
            harness.completeCheckpoint();
        }

        assertThat(harness.readLatestPayloads().values())
                .containsExactly(
                        limits.stream().map("\"n%1$d\":%1$d"::formatted).collect(joining(",", "{", "}")));
    }

    @ParameterizedTest
    @ValueSource(strings = {"values: {" + FILTERED_COUNTS + "}", "by: [u], values: {n: count(*), v: last(u)}"})
    void barrierTransfersBytesInProportionToItsEvents(String settings) {
        StageTestHarness harness = new StageTestHarness(StageTestHarness.parsePipeline("", "m: {" + settings + "}"), 1);
        harness.completeCheckpoint();
        sendValues(harness, 0, 0, VALUE_COUNT);
        harness.completeCheckpoint();

        int eventCount = 2000;
        long bytes =
                measureCheckpointBytes(harness, () -> sendValues(harness, 0, VALUE_COUNT - 1000, VALUE_COUNT + 1000));

        // An event's partial aggregate is written and read, and its entry is written.
        assertThat(bytes).isLessThan(150L * eventCount);
    }

    @Test
    void migratesSessionSetAtItsNextUpdate() {
        StageTestHarness harness = createHarness("window: {gap: 1m}, emit: live");
        ByteWriter accumulators = writeEventCount(VALUE_COUNT, new ByteWriter());
        accumulators.writeSigned(0); // minEventTime
        accumulators.writeUnsigned(0); // maxEventTime - minEventTime
        writeInlineSet(0, VALUE_COUNT, accumulators);
        putEntry(openTable(harness, openStateAsFormat2(harness), "sessions", Slice.of(0)), out -> {
            out.writeSigned(60_000); // closeTimer
            out.writeSigned(60_000); // cleanupTimer
            out.writeBlock(accumulators);
            out.writeUnsigned(0); // emittedEventCount
            out.writeBoolean(false); // emittedAsClosed
            out.writeUnsigned(0); // emittedWindows
        });

        harness.restartFromLastSnapshot(2);
        sendValues(harness, 1, VALUE_COUNT - 1, VALUE_COUNT + 1);
        harness.completeCheckpoint();

        assertThat(measureUpdateBytes(harness, 2, 7)).isLessThan(MAX_UPDATE_BYTES);
        assertThat(harness.readLatestPayloads()).containsEntry("m 0 global", formatCount(VALUE_COUNT + 1));
    }

    private static StageTestHarness createHarness(String settings) {
        return new StageTestHarness(
                StageTestHarness.parsePipeline("", "m: {" + settings + ", values: {n: count(distinct u)}}"), 1);
    }

    private static void sendValues(StageTestHarness harness, int time, int from, int to) {
        for (int value = from; value < to; value++) {
            harness.sendEvent(0, "{\"t\":" + time + ",\"k\":1,\"u\":\"user" + value + "\"}");
        }
    }

    private static void closeWindows(StageTestHarness harness) {
        harness.completeCheckpoint(true, subtask -> true);
    }

    /**
     * Returns the bytes of state that one event and its checkpoint read and write, except for the progress that each key
     * group stores, which a blank record changes too.
     */
    private static long measureUpdateBytes(StageTestHarness harness, int time, int value) {
        long progressBytes = measureCheckpointBytes(harness, () -> harness.sendEvent(0, ""));
        return measureCheckpointBytes(harness, () -> sendValues(harness, time, value, value + 1)) - progressBytes;
    }

    private static long measureCheckpointBytes(StageTestHarness harness, Runnable sendInput) {
        long initialBytes = harness.getWindowStateTransferredBytes();
        sendInput.run();
        harness.completeCheckpoint();
        return harness.getWindowStateTransferredBytes() - initialBytes;
    }

    private static String formatCount(int count) {
        return "{\"n\":" + count + "}";
    }

    private static StageState openStateAsFormat2(StageTestHarness harness) {
        StageTestHarness.Snapshot snapshot = harness.completeCheckpoint();
        StageState state = new StageState(
                snapshot.stores().get("windows/catalog"),
                snapshot.stores().get("windows/contents"),
                0,
                CommitMarker.KEY_GROUP_COUNT - 1);
        state.putSingleton(KEY_GROUP, "format", new byte[] {2});
        return state;
    }

    private static PagedHashTable openTable(StageTestHarness harness, StageState state, String kind, Slice slice) {
        String name = "m:" + harness.job().epoch().metricVersions().getFirst().stateGeneration() + ":" + kind;
        return state.getTableRegistry(name).openTable(KEY_GROUP, slice);
    }

    private static void putEntry(PagedHashTable table, Consumer<ByteWriter> valueWriter) {
        table.updateEntries(GROUP_KEYS, 0, (keyIndex, oldValue, newValue) -> {
            valueWriter.accept(newValue);
            return true;
        });
    }

    private static void appendEntry(PagedHashTable table, Consumer<ByteWriter> valueWriter) {
        ByteWriter value = new ByteWriter();
        valueWriter.accept(value);
        ByteWriter entry = new ByteWriter();
        entry.writeBlock(GROUP_KEY);
        entry.writeBlock(value);
        table.appendToLog(ByteReader.of(entry.toByteArray()));
    }

    private static ByteWriter createValueKey(int accumulatorIndex, int value) {
        ByteWriter key = new ByteWriter();
        key.writeBlock(GROUP_KEY);
        key.writeUnsigned(accumulatorIndex);
        key.write(("user" + value).getBytes(UTF_8));
        return key;
    }

    private static ByteWriter writeEventCount(int eventCount, ByteWriter out) {
        out.writeUnsigned(eventCount);
        return out;
    }

    /** Writes the accumulator as state format 2 has it: no external count, then the values. */
    private static void writeInlineSet(int from, int to, ByteWriter out) {
        out.writeUnsigned(0);
        out.writeUnsigned(to - from);
        for (int value = from; value < to; value++) {
            out.writeString("user" + value);
        }
    }
}
