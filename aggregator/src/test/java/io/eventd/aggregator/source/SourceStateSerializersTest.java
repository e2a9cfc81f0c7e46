package io.eventd.aggregator.source;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.eventd.core.FatalException;
import io.eventd.core.config.Pipeline;
import io.eventd.core.journal.DefinitionHistory;
import io.eventd.core.journal.EventTimeBounds;
import io.eventd.core.journal.StreamTimeAdjustment;
import io.eventd.core.journal.StreamTimeAdjustmentBatch;
import io.eventd.core.pipelinefile.PipelineFile;
import io.eventd.engine.watermark.OutlierFilter;
import io.eventd.engine.watermark.PartitionStreamTime;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.Test;

/** Pins the source's stored state to the JSON that eventd 0.1 wrote. */
class SourceStateSerializersTest {
    private static final String SPLIT_JSON = """
            {"topic":"in","partition":1,"topicId":"id","startOffset":2,"nextOffset":3,"joining":true,\
            "clock":{"clock":4,"raised":true,"latestTime":5}}""";

    private static final String ENUMERATOR_JSON = """
            {"definitions":{"type":"definitions","checkpointBase":0,"generations":{"m":1},"epochs":[{"resumedFrom":0,\
            "firstCheckpoint":1,"positions":[],"source":{"topics":["in"],"format":{"kind":"Json"},\
            "start":{"kind":"Earliest"},"time":{"field":"t","unit":"SECONDS","format":null,"zone":"Z",\
            "outOfOrderMillis":5000,"latenessMillis":20000,"idleMillis":60000},"dedupe":null},\
            "forgottenThrough":-4503599627370496,"editions":[{"metric":{"name":"m","where":null,"by":[],\
            "window":{"kind":"Fixed","sizeMillis":10000,"slideMillis":10000,"offsetMillis":0},\
            "values":[{"name":"n","expression":"count(*)"}],"having":null,"top":null,"live":false,\
            "latenessMillis":20000,"ttl":"PT5M","keep":["WINDOWS"]},"generation":1,"stateGeneration":1,\
            "after":-4503599627370496,"until":4503599627370496,"expiredThrough":-4503599627370496}],\
            "withdrawals":[]}]},"known":["in-1"],"unassigned":[%s]}""".formatted(SPLIT_JSON);

    private static final PartitionSplit SPLIT = new PartitionSplit(
            "in",
            1,
            "id",
            2,
            3,
            true,
            new PartitionStreamTime.State(
                    4, true, EventTimeBounds.withoutOutliers(5), OutlierFilter.State.createInitial(4), null),
            3,
            null,
            0,
            List.of());

    @Test
    void readsReleasedSplit() {
        assertThat(new PartitionSplitSerializer().deserialize(1, SPLIT_JSON.getBytes(UTF_8)))
                .isEqualTo(SPLIT);
    }

    @Test
    void restoresOutliersAdjustmentsLeaderEpochAndBackfills() {
        StreamTimeAdjustmentBatch batch = new StreamTimeAdjustmentBatch(
                "in", 1, 7, List.of(new StreamTimeAdjustment(StreamTimeAdjustment.Cause.CLAMPED, "in", 1, 1, 2, 4)));
        OutlierFilter.State outliers = new OutlierFilter.State(List.of(8L, 9L), 10, 11, 12);
        PartitionSplit split = new PartitionSplit(
                "in",
                1,
                "id",
                0,
                3,
                false,
                new PartitionStreamTime.State(4, false, new EventTimeBounds(7, List.of(8L, 9L)), outliers, batch),
                1,
                6,
                2,
                List.of(new BackfillPosition(13, 1, true, PartitionStreamTime.State.INITIAL)));

        PartitionSplitSerializer serializer = new PartitionSplitSerializer();
        assertThat(serializer.deserialize(2, serializer.serialize(split))).isEqualTo(split);
    }

    @Test
    void readsAndWritesReleasedEnumeratorState() {
        Pipeline pipeline = PipelineFile.parse("""
                name: p
                source: {topics: [in], time: {field: t, unit: s, out-of-order: 5s, lateness: 20s}}
                metrics:
                  m: {window: 10s, values: {n: count(*)}}
                """, "test.yaml", Map.of());
        EnumeratorState state =
                new EnumeratorState(DefinitionHistory.createInitial(pipeline), Set.of("in-1"), List.of(SPLIT));

        EnumeratorStateSerializer serializer = new EnumeratorStateSerializer();
        assertThat(serializer.getVersion()).isEqualTo(2);
        assertThat(serializer.deserialize(1, ENUMERATOR_JSON.getBytes(UTF_8))).isEqualTo(state);
        assertThat(serializer.serialize(state))
                .asString(UTF_8)
                .startsWith(ENUMERATOR_JSON.substring(0, ENUMERATOR_JSON.indexOf("\"unassigned\"")));
        assertThat(serializer.deserialize(2, serializer.serialize(state))).isEqualTo(state);
    }

    @Test
    void rejectsNewerVersion() {
        assertThatThrownBy(() -> new PartitionSplitSerializer().deserialize(3, SPLIT_JSON.getBytes(UTF_8)))
                .isInstanceOf(FatalException.class)
                .hasMessageContaining("format 3");
        assertThatThrownBy(() -> new EnumeratorStateSerializer().deserialize(3, ENUMERATOR_JSON.getBytes(UTF_8)))
                .isInstanceOf(FatalException.class)
                .hasMessageContaining("format 3");
    }
}
