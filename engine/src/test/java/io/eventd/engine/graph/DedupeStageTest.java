package io.eventd.engine.graph;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.eventd.core.bytes.ByteHash;
import io.eventd.core.bytes.ByteReader;
import io.eventd.core.bytes.ByteWriter;
import io.eventd.core.journal.CommitMarker;
import io.eventd.engine.shuffle.KeyGroupAssignment;
import io.eventd.engine.state.InMemoryKeyValueStore;
import io.eventd.engine.state.SliceTableRegistry;
import io.eventd.engine.state.StageState;
import io.eventd.engine.state.TimerQueue;
import java.util.Map;
import java.util.UUID;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class DedupeStageTest {
    private static final int ID_COUNT = 500;

    private final StageTestHarness harness = new StageTestHarness(
            StageTestHarness.parsePipeline(
                    ", dedupe: {fields: [id], within: 1m}", "m: {values: {n: count(*), total: sum(v)}}"),
            2);

    @Test
    void dropsDuplicatesOfIdsInStateFormat2() {
        InMemoryKeyValueStore catalog = new InMemoryKeyValueStore();
        InMemoryKeyValueStore contents = new InMemoryKeyValueStore();
        writeFormat2Ids(catalog, contents, 100_000, 230_000);
        harness.completeCheckpoint().stores().putAll(Map.of("dedupe/catalog", catalog, "dedupe/contents", contents));
        harness.maxHeapBytes = 0;
        harness.restartFromLastSnapshot(3);
        sendAllIds(40);
        sendAllIds(160);
        Map<String, InMemoryKeyValueStore> stores = harness.completeCheckpoint().stores();
        assertThat(harness.readLatestPayloads()).isEmpty();
        assertThat(stores.get("dedupe/contents").get(findKeyGroup(7), toFormat2Key(7)))
                .isNull();
        assertThat(openTimerRegistry(stores).containsKeyGroup(findKeyGroup(7))).isFalse();

        harness.restartFromLastSnapshot(1);
        sendAllIds(161);
        sendAllIds(290);
        harness.completeCheckpoint();
        assertThat(harness.readLatestPayloads()).containsEntry("m total global", "{\"n\":500,\"total\":80500}");
    }

    @Test
    void deadLetterHasRecordOfRejectedEventWhoseIdIsNotStored() {
        String rejected = "{\"t\":1,\"id\":1,\"v\":\"text\"}";
        harness.sendRecord("in", 1, "key", "[{\"t\":1,\"id\":0,\"v\":1}," + rejected + "]", 77);
        harness.sendEvent(1, "{\"t\":1,\"id\":1,\"v\":2}");
        harness.sendEvent(1, rejected);
        harness.completeCheckpoint();

        assertThat(harness.readLatestPayloads()).containsEntry("m total global", "{\"n\":2,\"total\":3}");
        assertThat(harness.output.deadLetters).singleElement().satisfies(deadLetter -> {
            assertThat(deadLetter.topic()).isEqualTo("in");
            assertThat(deadLetter.partition()).isEqualTo(1);
            assertThat(deadLetter.offset()).isZero();
            assertThat(deadLetter.key()).isEqualTo("key");
            assertThat(deadLetter.value()).isEqualTo(rejected);
        });
    }

    private void sendAllIds(int second) {
        IntStream.range(0, ID_COUNT)
                .forEach(id ->
                        harness.sendEvent(0, "{\"t\":%d,\"id\":\"%s\",\"v\":%1$d}".formatted(second, formatId(id))));
    }

    private static SliceTableRegistry openTimerRegistry(Map<String, InMemoryKeyValueStore> stores) {
        return openState(stores.get("dedupe/catalog"), stores.get("dedupe/contents"))
                .getTableRegistry("ids");
    }

    private static void writeFormat2Ids(InMemoryKeyValueStore catalog, InMemoryKeyValueStore contents, long... times) {
        StageState state = openState(catalog, contents);
        IntStream.range(0, CommitMarker.KEY_GROUP_COUNT)
                .forEach(keyGroup -> state.putSingleton(keyGroup, "format", new byte[] {2}));
        TimerQueue timers = new TimerQueue(state.getTableRegistry("ids"), 60_000 / 8);
        for (int id = 0; id < ID_COUNT; id++) {
            ByteWriter value = new ByteWriter();
            for (long time : times) {
                value.writeSigned(time);
                timers.registerTimer(findKeyGroup(id), ByteReader.of(encodeId(id)), time);
            }
            contents.put(findKeyGroup(id), toFormat2Key(id), value.toByteArray());
        }
        timers.flush();
    }

    private static StageState openState(InMemoryKeyValueStore catalog, InMemoryKeyValueStore contents) {
        return new StageState(catalog, contents, 0, CommitMarker.KEY_GROUP_COUNT - 1);
    }

    private static byte[] toFormat2Key(int id) {
        ByteWriter stateKey = new ByteWriter();
        stateKey.write(new byte[] {0, 1});
        stateKey.writeBlock(encodeId(id));
        return stateKey.toByteArray();
    }

    private static int findKeyGroup(int id) {
        return KeyGroupAssignment.assignKeyGroup(ByteHash.of(encodeId(id), 0, encodeId(id).length));
    }

    private static byte[] encodeId(int id) {
        return formatId(id).getBytes(UTF_8);
    }

    private static String formatId(int id) {
        return id % 2 == 0 ? Integer.toString(id) : new UUID(id, id).toString();
    }
}
