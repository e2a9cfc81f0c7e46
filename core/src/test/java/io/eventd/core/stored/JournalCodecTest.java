package io.eventd.core.stored;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.eventd.core.FatalException;
import io.eventd.core.TestResources;
import io.eventd.core.config.Pipeline;
import io.eventd.core.journal.BackfillScope;
import io.eventd.core.journal.CheckpointProgress;
import io.eventd.core.journal.CheckpointProgress.IdleAdvance;
import io.eventd.core.journal.CheckpointProgress.PartitionPosition;
import io.eventd.core.journal.CommitMarker;
import io.eventd.core.journal.DefinitionEpoch;
import io.eventd.core.journal.DefinitionHistory;
import io.eventd.core.journal.EventCounters;
import io.eventd.core.journal.InputProgress;
import io.eventd.core.journal.JournalEntry;
import io.eventd.core.journal.MetricVersion;
import io.eventd.core.journal.OperatorMetadata;
import io.eventd.core.journal.RetractionRule;
import io.eventd.core.journal.StreamTimeAdjustment;
import io.eventd.core.journal.StreamTimeAdjustmentBatch;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.json.JsonMapper;

/** Each line of {@code journal-format-1.txt} is the key and value that the first release wrote for an entry. */
class JournalCodecTest {
    private static final List<String> RELEASED_RECORDS =
            TestResources.readText("journal-format-1.txt").lines().toList();

    @Test
    void encodesEntriesAsReleased() {
        assertThat(createEntries().stream()
                        .map(entry -> entry.key() + " " + new String(JournalCodec.encode(entry), UTF_8)))
                .containsExactlyElementsOf(RELEASED_RECORDS);
    }

    @Test
    void roundTripsBacklogAndProgressOfSeveralSources() {
        List<JournalEntry> entries = List.of(
                new CommitMarker(1, 2, 3, 4, 5, new CommitMarker.Backlog(2, List.of(6L, 7L))),
                new CheckpointProgress(
                        1,
                        2,
                        List.of(
                                new InputProgress(List.of("a"), 3, null),
                                new InputProgress(List.of("b"), 4, new IdleAdvance(4, 5))),
                        6,
                        Map.of("m", 6L, "n", 7L),
                        List.of(),
                        EventCounters.ZERO,
                        Map.of("m", 6L),
                        List.of()));

        assertThat(entries.stream().map(JournalCodec::encode).map(JournalCodec::decode))
                .isEqualTo(entries);
    }

    @Test
    void decodesReleasedEntries() {
        assertThat(RELEASED_RECORDS.stream()
                        .map(line -> JournalCodec.decode(getValue(line).getBytes(UTF_8))))
                .containsExactlyElementsOf(createEntries());
    }

    @Test
    void storesEmbeddedDefinitionHistoryWithTypeAndWithoutFormat() {
        record EnclosingState(StoredDefinitionHistory definitions) {}
        String json = "{\"definitions\":" + getValue(RELEASED_RECORDS.get(5)).replace(",\"format\":1}", "}") + "}";
        assertThat(JsonMapper.shared()
                        .writeValueAsString(new EnclosingState(StoredDefinitionHistory.from(createHistory()))))
                .isEqualTo(json);
        assertThat(JsonMapper.shared()
                        .readValue(json, EnclosingState.class)
                        .definitions()
                        .toDomain())
                .isEqualTo(createHistory());
    }

    @Test
    void storesAdjustmentBatchAsRows() {
        JournalEntry batch = new StreamTimeAdjustmentBatch(
                "orders",
                1,
                5001,
                List.of(
                        new StreamTimeAdjustment(StreamTimeAdjustment.Cause.ADVANCED, "orders", 1, 2, 2, 40),
                        new StreamTimeAdjustment(StreamTimeAdjustment.Cause.CLAMPED, "orders", 1, 3, 4, 50)));
        String json = """
                {"type":"adjustments","topic":"orders","partition":1,"sequence":5001,\
                "rows":[[40,2],[50,3,4]],"format":1}""";
        assertThat(batch.key()).isEqualTo("adjustments:orders:1:1");
        assertThat(JournalCodec.encode(batch)).asString(UTF_8).isEqualTo(json);
        assertThat(JournalCodec.decode(json.getBytes(UTF_8))).isEqualTo(batch);
    }

    @Test
    void rejectsNewerFormatVersion() {
        assertThatThrownBy(() -> JournalCodec.decode("{\"type\":\"commit\",\"format\":2}".getBytes(UTF_8)))
                .isInstanceOf(FatalException.class)
                .hasMessageContaining("has format 2, and this eventd reads format 1");
    }

    private static String getValue(String line) {
        return line.substring(line.indexOf(' ') + 1);
    }

    private static List<JournalEntry> createEntries() {
        return List.of(
                new CommitMarker(1, 2, 3, 4, 5, null),
                new CheckpointProgress(
                        1,
                        2,
                        List.of(new InputProgress(List.of("orders"), 3, new IdleAdvance(4, 5))),
                        6,
                        Map.of(),
                        createPositions(),
                        new EventCounters(1, 2, 3, 4, 5, 6, 7, 0, Map.of()),
                        Map.of(),
                        List.of()),
                new CheckpointProgress(
                        1,
                        2,
                        List.of(new InputProgress(List.of(), 3, null)),
                        6,
                        Map.of(),
                        List.of(),
                        EventCounters.ZERO,
                        Map.of(),
                        List.of()),
                new StreamTimeAdjustment(StreamTimeAdjustment.Cause.ADVANCED, "orders", 1, 2, 3, 4),
                new StreamTimeAdjustment(StreamTimeAdjustment.Cause.CLAMPED, "orders", 1, 2, 3, 4),
                createHistory(),
                createInitialHistory("start: earliest"),
                createInitialHistory("start: latest, time: {field: t, unit: ms}"),
                createInitialHistory("time: {field: t, unit: us}"),
                createInitialHistory("format: csv, time: {field: t, unit: ns}"));
    }

    private static DefinitionHistory createHistory() {
        Pipeline pipeline = TestResources.readPipelineWithAllSettings();
        List<MetricVersion> versions = pipeline.metrics().stream()
                .map(metric -> new MetricVersion(
                        metric, pipeline.getInput(metric), 3, 2, 0, 14, 15, 16, null, BackfillScope.ALL))
                .toList();
        List<RetractionRule> rules = List.of(
                new RetractionRule("a", 4, RetractionRule.Scope.OPEN, 17, 18),
                new RetractionRule("b", 5, RetractionRule.Scope.STARTING_AFTER, 19, 20),
                new RetractionRule("c", 6, RetractionRule.Scope.PUBLISHED_AFTER, 21, 22));
        DefinitionEpoch epoch = new DefinitionEpoch(
                11,
                12,
                createPositions(),
                pipeline.sources(),
                List.of(),
                Map.of("source", 13L),
                versions,
                rules,
                OperatorMetadata.EMPTY);
        return new DefinitionHistory(10, Map.of("ranked", 3), List.of(epoch), Map.of(), false);
    }

    private static DefinitionHistory createInitialHistory(String sourceSettings) {
        return DefinitionHistory.createInitial(TestResources.createPipeline("topics: t, " + sourceSettings));
    }

    private static List<PartitionPosition> createPositions() {
        return List.of(
                new PartitionPosition("orders", 1, 2, 3, 4, true, PartitionPosition.ONLY_RELEASED_RULES, null, 0));
    }
}
