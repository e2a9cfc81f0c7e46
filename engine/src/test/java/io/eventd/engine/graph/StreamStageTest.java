package io.eventd.engine.graph;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.entry;

import io.eventd.core.config.Pipeline;
import io.eventd.core.journal.CommitMarker;
import io.eventd.core.journal.EventCounters;
import io.eventd.core.metric.CompiledSource;
import io.eventd.core.pipelinefile.PipelineFile;
import io.eventd.core.plan.PipelinePlan;
import io.eventd.core.result.DeadLetter;
import io.eventd.core.result.RejectionReason;
import java.util.Collections;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** The runtime around keyed operators: projections, watermarks, lateness, row dead letters and upgrades. */
class StreamStageTest {
    private static final String SOURCES = """
            name: p
            sources:
              orders: {topics: [orders], time: {field: t, unit: s, out-of-order: 5s, lateness: 20s}}
              payments: {topics: [payments], time: {field: t, unit: s, out-of-order: 5s, lateness: 20s}}
            """;
    private static final String JOIN = "join: {payment: {from: payments, match: id = payment.id, within: 60s}}";
    private static final String SETTLED = "streams:\n  settled: {from: orders, " + JOIN + "}\n";
    private static final String UNPAID =
            "unpaid: {from: settled, window: 10s, values: {n: count(*) filter (where payment is null)}}";
    private static final String PAYMENTS = "payments: {from: payments, values: {n: count(*)}}";
    private static final String ORDERS = "orders: {from: orders, values: {n: count(*)}}";

    private static final String PRICED = """
              rates: {topics: [rates], key: [id], time: {field: t, unit: s, out-of-order: 0s}}
            streams:
              settled: {from: orders, JOIN}
              priced: {from: orders, lookup: {rate: {table: rates, key: [id]}}}
              numbered: {from: priced, sequence: {}, fields: {i: row_number()}}
            """.replace("JOIN", JOIN);
    private static final String WINDOWED_RATE =
            "windowed: {from: priced, window: 100s, values: {n: count(*), sum: sum(rate.v)}}";

    private StageTestHarness harness;

    @Test
    void closesWindowOnlyWhenRightWatermarkHasPassedTheRange() {
        startPipeline(SETTLED, UNPAID);
        send("orders", "t:1,id:1", "t:2,id:2");
        send("payments", "t:30,id:1");
        advanceStreamTime(74);
        assertThat(harness.readLatestPayloads()).isEmpty();

        advanceStreamTime(75);
        assertThat(harness.readLatestPayloads()).containsExactly(entry("unpaid 0 global", "{\"n\":1}"));
    }

    @Test
    void correctsWindowUntilFinalTimeAndRejectsLaterEventsAtSource() {
        startPipeline(SETTLED, UNPAID);
        send("orders", "t:1,id:1", "t:2,id:2");
        advanceStreamTime(84);
        harness.restartFromLastSnapshot(3);
        send("payments", "t:60,id:1", "t:59,id:2");
        harness.completeCheckpoint();

        assertThat(harness.readLatestPayloads()).containsExactly(entry("unpaid 0 global", "{\"n\":1}"));
        assertThat(harness.output.deadLetters).singleElement().satisfies(deadLetter -> {
            assertThat(deadLetter.reason()).isEqualTo(RejectionReason.LATE);
            assertThat(deadLetter.stream()).isNull();
            assertThat(deadLetter.value()).isEqualTo("{\"t\":59,\"id\":2}");
            assertThat(deadLetter.metrics()).containsExactly("unpaid");
        });
    }

    @Test
    void emitsTimeoutWhenInputIsIdleAndRightSourceIsEmpty() {
        startPipeline(SETTLED, UNPAID);
        send("orders", "t:1,id:1");
        harness.drainOutput();
        assertThat(harness.readLatestPayloads()).containsExactly(entry("unpaid 0 global", "{\"n\":1}"));

        send("payments", "t:30,id:1");
        harness.drainOutput();
        assertThat(harness.readLatestPayloads()).containsExactly(entry("unpaid 0 global", "{\"n\":0}"));
    }

    @Test
    void readsBuiltInFieldsAndAliasesThroughTwoOperators() {
        startPipeline(
                "streams:\n  settled: {from: orders, " + JOIN
                        + ", sequence: {}, fields: {p: payment, i: row_number()}}\n",
                "m: {from: settled, by: [i], values: {unpaid: count_if(p is null), delay: max(p._time - _time),"
                        + " topics: \"max(_topic || ',' || p._topic)\", whole: 'max_by(payment, t)'}}");
        send("orders", "t:2,id:2", "t:1,id:1");
        send("payments", "t:4,id:1,amount:7");
        harness.drainOutput();

        assertThat(harness.readLatestPayloads())
                .containsExactly(
                        entry(
                                "m total 1",
                                "{\"unpaid\":0,\"delay\":3000,\"topics\":\"orders,payments\","
                                        + "\"whole\":{\"t\":4,\"id\":1,\"amount\":7}}"),
                        entry("m total 2", "{\"unpaid\":1,\"delay\":null,\"topics\":null,\"whole\":null}"));
    }

    @Test
    void decodesOnlyFieldsThatAreReadDownstream() {
        PipelinePlan plan = PipelinePlan.of(parsePipeline(
                "streams:\n  settled: {from: orders, " + JOIN + ", fields: {unread: a + payment.b}}\n",
                "m: {from: settled, where: payment is not null, values: {n: sum(total - payment.amount)}}"));

        assertThat(CompiledSource.ofAll(plan))
                .map(source -> source.fields().toString())
                .containsExactly("[t, id, total]", "[t, id, amount]");
    }

    @Test
    void failedFieldRejectsRowOnlyForItsReadersAndRetractsSilently() {
        startPipeline(
                "streams:\n  doubled: {from: orders, fields: {twice: v * 2}}\n  settled: {from: doubled, " + JOIN
                        + "}\n",
                "sum: {from: settled, values: {n: sum(twice)}}",
                "paid: {from: settled, values: {n: count(*), amount: sum(payment.amount)}}");
        send("orders", "t:1,id:1,v:'x'", "t:2,id:2,v:3");
        harness.drainOutput();
        send("payments", "t:3,id:1,amount:5");
        harness.drainOutput();

        assertThat(harness.readLatestPayloads())
                .containsExactly(
                        entry("paid total global", "{\"n\":2,\"amount\":5}"), entry("sum total global", "{\"n\":6}"));
        assertThat(harness.output.deadLetters)
                .allSatisfy(deadLetter -> {
                    assertThat(deadLetter.stream()).isEqualTo("settled");
                    assertThat(deadLetter.metrics()).containsExactly("sum");
                    assertThat(deadLetter.topic()).isEqualTo("orders");
                    assertThat(deadLetter.detail()).contains("not a number");
                })
                .map(DeadLetter::value)
                .containsExactly("{\"payment.amount\":null}", "{\"payment.amount\":5}");
        assertThat(getCounters()).isEqualTo(new EventCounters(3, 0, 0, 0, 0, 0, 0, 2, Map.of()));
    }

    @Test
    void sendsNoRowOfEventIfOneKeyFails() {
        startPipeline(
                "streams:\n  lines: {from: orders, unnest: {item: items}, sequence: {by: [item + 1]}}\n",
                "m: {from: lines, values: {n: count(*)}}",
                PAYMENTS);
        send("orders", "t:1,items:[1,'x']", "t:2,items:[1,1,2]");
        harness.drainOutput();

        assertThat(harness.readLatestPayloads()).containsExactly(entry("m total global", "{\"n\":3}"));
        assertThat(getCounters()).isEqualTo(new EventCounters(1, 0, 0, 1, 0, 0, 0, 0, Map.of()));
    }

    @Test
    void ordersRowsOfOneEventByUnionMemberAndElement() {
        startPipeline("""
                streams:
                  lines: {from: orders, unnest: {item: items}}
                  extra: {from: orders, fields: {item: "'z'"}}
                  all: {from: [extra, lines], sequence: {}, fields: {i: row_number()}}
                """, "m: {from: all, by: [i], values: {item: max(item)}}", PAYMENTS);
        send("orders", "t:1,items:['b','a']");
        harness.drainOutput();

        assertThat(harness.readLatestPayloads().values())
                .containsExactly("{\"item\":\"z\"}", "{\"item\":\"b\"}", "{\"item\":\"a\"}");
    }

    @Test
    void addedMetricReadsNewFieldOfWaitingRows() {
        startPipeline(SETTLED, UNPAID);
        send("orders", "t:1,id:1,total:100");
        upgradePipeline(SETTLED, "sum: {from: settled, values: {n: sum(total)}}", UNPAID);
        send("orders", "t:11,id:2,total:7");
        harness.drainOutput();

        assertThat(harness.readLatestPayloads())
                .containsExactly(
                        entry("sum total global", "{\"n\":107}"),
                        entry("unpaid 0 global", "{\"n\":1}"),
                        entry("unpaid 10 global", "{\"n\":1}"));
    }

    @Test
    void upgradeAddsStageAndLaterDropsStateOfRemovedOperator() {
        startPipeline("", ORDERS, PAYMENTS);
        send("orders", "t:1,id:1");
        upgradePipeline(SETTLED, ORDERS, PAYMENTS, UNPAID);
        harness.readBackfills(1);
        send("orders", "t:11,id:2", "t:200,id:3");
        advanceStreamTime(200);
        assertThat(harness.readLatestPayloads()).containsEntry("unpaid 10 global", "{\"n\":1}");
        long entryCountWithJoin = countStreamStateEntries();

        upgradePipeline("", ORDERS, PAYMENTS);
        harness.completeCheckpoint();
        // Each key group keeps its format version and the stage's progress.
        assertThat(countStreamStateEntries())
                .isEqualTo(2 * CommitMarker.KEY_GROUP_COUNT)
                .isLessThan(entryCountWithJoin);
        assertThat(harness.readLatestPayloads()).containsEntry("orders total global", "{\"n\":5}");
    }

    @Test
    void eachConsumerOfLookupKeepsItsOwnLatenessRule() {
        startPipeline(
                PRICED,
                UNPAID,
                WINDOWED_RATE,
                "total: {from: priced, values: {n: count(*)}}",
                "numbered: {from: numbered, values: {n: max(i)}}");
        send("rates", "t:0,id:1,v:2");
        // A shorter run would be outliers, and would not set the stream time.
        send("orders", Collections.nCopies(20, "t:999990,id:1").toArray(String[]::new));
        send("orders", "t:999901,id:1", "t:999000,id:2", "t:1,id:1");
        harness.drainOutput();

        assertThat(harness.readLatestPayloads())
                .containsEntry("numbered total global", "{\"n\":20}")
                .containsEntry("windowed 999900 global", "{\"n\":21,\"sum\":42}")
                .containsEntry("total total global", "{\"n\":22}")
                .doesNotContainKeys("windowed 999000 global", "windowed 0 global");
        assertThat(harness.output.deadLetters)
                .map(deadLetter -> Set.copyOf(deadLetter.metrics()))
                .containsExactly(
                        Set.of("unpaid", "numbered"),
                        Set.of("unpaid", "numbered", "windowed"),
                        Set.of("unpaid", "numbered", "windowed", "total"));
        harness.restartFromLastSnapshot(3);
        harness.completeCheckpoint();
        assertThat(getCounters().lookupMisses().values()).containsExactly(1L);
    }

    @Test
    void rowThatWaitsForTableAcrossUpgradeIsNotLate() {
        String numbered = "numbered: {from: numbered, window: 100s, values: {n: count(*)}}";
        startPipeline(PRICED, UNPAID, WINDOWED_RATE, numbered);
        send("rates", "t:0,id:1,v:2");
        send("orders", "t:1,id:1");
        advanceStreamTime(500);
        assertThat(harness.readLatestPayloads()).containsOnlyKeys("unpaid 0 global");

        upgradePipeline(PRICED, UNPAID, WINDOWED_RATE, numbered, ORDERS);
        harness.drainOutput();
        assertThat(harness.readLatestPayloads())
                .containsEntry("windowed 0 global", "{\"n\":1,\"sum\":2}")
                .containsEntry("numbered 0 global", "{\"n\":1}");
    }

    private long countStreamStateEntries() {
        return Stream.of("streams-1/catalog", "streams-1/contents")
                .mapToLong(name -> harness.lastSnapshot.stores().get(name).countEntries())
                .sum();
    }

    private EventCounters getCounters() {
        return harness.output.progressByCheckpoint.lastEntry().getValue().counters();
    }

    private static Pipeline parsePipeline(String streams, String... metrics) {
        return PipelineFile.parse(
                SOURCES + streams + "metrics:\n  " + String.join("\n  ", metrics), "p.yaml", Map.of());
    }

    private void startPipeline(String streams, String... metrics) {
        harness = new StageTestHarness(parsePipeline(streams, metrics), 2);
    }

    private void upgradePipeline(String streams, String... metrics) {
        harness.completeCheckpoint();
        harness.upgrade(parsePipeline(streams, metrics), 3);
    }

    /** Sends to partition 0. Each event is the properties of a JSON object, with unquoted names and single quotes. */
    private void send(String topic, String... events) {
        for (String event : events) {
            harness.sendEvent(
                    topic, 0, "{" + event.replaceAll("(\\w+):", "'$1':").replace('\'', '"') + "}");
        }
    }

    /** Sends every partition an event that matches nothing, and completes a checkpoint. */
    private void advanceStreamTime(int seconds) {
        for (int partition = 0; partition < StageTestHarness.PARTITION_COUNT; partition++) {
            harness.sendEvent("orders", partition, "{\"t\":" + seconds + "}");
            harness.sendEvent("payments", partition, "{\"t\":" + seconds + "}");
        }
        harness.completeCheckpoint();
    }
}
