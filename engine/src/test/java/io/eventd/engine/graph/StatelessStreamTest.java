package io.eventd.engine.graph;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.eventd.core.Limits;
import io.eventd.core.pipelinefile.PipelineFile;
import io.eventd.core.result.DeadLetter;
import io.eventd.core.result.RejectionReason;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Computed fields, {@code unnest}, {@code where} and unions, from the input record to the published result. */
class StatelessStreamTest {
    private StageTestHarness harness;

    private record Item(String sku, int price) {
        /** A negative price stands for an invalid one. */
        String toJson() {
            return "{'sku':'" + sku + "','price':" + (price < 0 ? "'n/a'" : price) + "}";
        }
    }

    @ParameterizedTest
    @ValueSource(longs = {1, 2, 3})
    void aggregatesAllOrNoneOfAnEventsRows(long seed) {
        start("", "lines: {unnest: {item: items}, fields: {cents: item.price * 100}, where: \"item.sku <> 'D'\"}", """
                revenue: {from: lines, by: [item.sku], values: {n: count(*), cents: sum(cents), final: last(item.price)}},
                skus: {from: lines, values: {n: count(item.sku)}}""");
        Random random = new Random(seed);
        Map<String, List<Integer>> pricesBySku = new TreeMap<>();
        int rowCount = 0;
        int rejectedCount = 0;
        for (int second = 0; second < 300; second++) {
            // Some orders have more rows than the batch that makes an event atomic can buffer.
            List<Item> items = IntStream.range(0, random.nextInt(random.nextInt(8) == 0 ? 80 : 4))
                    .mapToObj(index -> new Item("ABCD".substring(index % 4, index % 4 + 1), random.nextInt(60) - 1))
                    .toList();
            send("{'t':" + second + ",'items':"
                    + items.stream().map(Item::toJson).collect(joining(",", "[", "]")) + "}");
            List<Item> rows =
                    items.stream().filter(item -> !item.sku().equals("D")).toList();
            rowCount += rows.size();
            if (rows.stream().anyMatch(item -> item.price() < 0)) {
                rejectedCount++;
            } else {
                rows.forEach(item -> pricesBySku
                        .computeIfAbsent(item.sku(), sku -> new ArrayList<>())
                        .add(item.price()));
            }
            if (random.nextInt(40) == 0) {
                harness.completeCheckpoint();
                harness.restartFromLastSnapshot(1 + random.nextInt(3));
            }
        }

        Map<String, String> expected = new TreeMap<>(Map.of("skus total global", "{'n':" + rowCount + "}"));
        pricesBySku.forEach((sku, prices) -> expected.put(
                "revenue total " + sku,
                "{'n':%d,'cents':%d,'final':%d}"
                        .formatted(
                                prices.size(),
                                prices.stream().mapToInt(price -> price * 100).sum(),
                                prices.getLast())));
        assertThat(readPayloads()).isEqualTo(expected);
        assertThat(rejectedCount).isPositive();
        assertThat(harness.output.deadLetters)
                .hasSize(rejectedCount)
                .map(DeadLetter::metrics)
                .containsOnly(List.of("revenue"));
        assertThat(harness.output
                        .progressByCheckpoint
                        .lastEntry()
                        .getValue()
                        .counters()
                        .recordsRead())
                .isEqualTo(300);
    }

    @Test
    void computedFieldHidesInputAndSeesEarlierFields() {
        start(", fields: {total: -total, twice: total * 2, buyer: order.user, body: parse_json(body)}", "", """
                m: {by: [buyer.name], values: {a: sum(total), b: sum(twice), c: sum(body.log.size), d: "max(body.tags[1])"}}""");
        send("{'t':1,'total':5,'order':{'user':{'name':'x'}},'body':'{\\\"log.size\\\":7,\\\"tags\\\":[1,2]}'}");
        send("{'t':2,'total':1,'order':{'user':{'name':'x'}},'body':'12'}");
        assertThat(readPayloads()).isEqualTo(Map.of("m total x", "{'a':-6,'b':-12,'c':7,'d':2}"));
    }

    @ParameterizedTest
    @ValueSource(strings = {"{", "1,2", "1] [2", "{} x"})
    void invalidComputedFieldRejectsOnlyMetricsThatReadIt(String text) {
        start(", fields: {body: parse_json(body)}", "", "all: {values: {n: count(*)}}, m: {values: {n: sum(body.v)}}");
        send("{'t':1,'body':'" + text + "'}");
        send("{'t':2,'body':'{\\\"v\\\":3}'}");
        assertThat(readPayloads()).isEqualTo(Map.of("all total global", "{'n':2}", "m total global", "{'n':3}"));
        assertThat(harness.output.deadLetters).map(DeadLetter::metrics).containsExactly(List.of("m"));
    }

    @Test
    void timeAndDedupeReadComputedFields() {
        start(", fields: {t: seconds + 10, id: lower(id)}, dedupe: {fields: [id], within: 1m}", "", """
                m: {window: {size: 10s}, values: {n: count(*), id: max(id)}}""");
        send("{'seconds':1,'id':'A'}");
        send("{'seconds':2,'id':'a'}");
        send("{'seconds':11,'id':'B'}");
        assertThat(readPayloads())
                .isEqualTo(Map.of("m 10 global", "{'n':1,'id':'a'}", "m 20 global", "{'n':1,'id':'b'}"));
    }

    @Test
    void unnestsNestedArraysAndScalars() {
        start(", nulls: ['-']", "boxes: {unnest: {box: boxes}}, tags: {from: boxes, unnest: {tag: box.tags}}", """
                m: {from: tags, by: [box.id], values: {n: count(*), tags: count(tag), owner: max(owner), start: first(tag)}}""");
        send("{'t':1,'owner':'o','boxes':[{'id':1,'tags':['b','a','-',null]},{'id':2},3,{'id':4,'tags':['c']}]}");
        assertThat(readPayloads())
                .isEqualTo(Map.of(
                        "m total 1", "{'n':4,'tags':2,'owner':'o','start':'b'}",
                        "m total 4", "{'n':1,'tags':1,'owner':'o','start':'c'}"));
    }

    @Test
    void unionOfOneSourceCountsEachPath() {
        start(
                "",
                "debits: {fields: {account: payer, change: -amount}}, credits: {fields: {account: payee, change: amount}}",
                """
                m: {from: [debits, credits], by: [account], values: {balance: sum(change)}}""");
        send("{'t':1,'payer':'a','payee':'b','amount':5}");
        send("{'t':2,'payer':'b','payee':'c','amount':2}");
        assertThat(readPayloads())
                .isEqualTo(Map.of(
                        "m total a", "{'balance':-5}", "m total b", "{'balance':3}", "m total c", "{'balance':2}"));
        assertThat(harness.output
                        .progressByCheckpoint
                        .lastEntry()
                        .getValue()
                        .counters()
                        .counted())
                .isEqualTo(2);
    }

    @Test
    void rejectsNonArraysAndTooManyRows() {
        start(
                "",
                "outer: {unnest: {x: a}}, pairs: {from: outer, unnest: {y: b}}",
                "m: {from: pairs, values: {n: count(*)}}");
        send("{'t':1,'a':'text','b':[1]}");
        send("{'t':2,'a':" + createArray(Limits.MAX_ARRAY_LENGTH + 1) + ",'b':[]}");
        send("{'t':3,'a':" + createArray(1000) + ",'b':" + createArray(1000) + "}");
        send("{'t':4,'a':" + createArray(30) + ",'b':" + createArray(20) + "}");
        assertThat(readPayloads()).isEqualTo(Map.of("m total global", "{'n':600}"));
        assertThat(harness.output.deadLetters)
                .map(DeadLetter::reason)
                .containsExactly(RejectionReason.BAD_VALUE, RejectionReason.TOO_LARGE, RejectionReason.TOO_LARGE);
    }

    /** The decoder serializes the elements unless {@code otherValue} reads the array, an element or the parent. */
    @ParameterizedTest
    @ValueSource(strings = {"t", "o.items", "o.items[0].size.cm", "o"})
    void unnestsAlikeWhateverElseReadsArray(String otherValue) {
        start(
                ", nulls: ['-'], fields: {list: o.items}, dedupe: {fields: [t], within: 1m}",
                "valid: {where: t > 0}, lines: {from: valid, unnest: {item: list}}",
                "m: {from: lines, values: {n: count(*), cm: sum(item.size.cm)}}, "
                        + "all: {values: {n: count(*)}, where: \"" + otherValue + " is null or t > 0\"}");
        send("{'t':1,'o':{'items':[{'size':{'cm':1.50},'x':[{}]},{'size.cm':2},{'size':{'cm':'-'}},null,[7],8]}}");
        send("{'t':2,'o.items':[{'size':{'cm':10}}]}");
        send("{'t':3,'o':{'items':[{'size.cm':5}],'items':[{'size':{'cm':5},'size':{'cm':1e+2}}]}}");
        send("{'t':4,'o':{'items':[{'size.cm':5}],'items':null}}");
        send("{'t':5,'o':{'items':'-'}}");
        send("{'t':6,'o':{'items':[]}}");
        send("{'t':7,'o':{'items':{'size.cm':5}}}");
        send("{'t':8,'o':{'items':" + createArray(Limits.MAX_ARRAY_LENGTH + 1) + "}}");
        send("{'t':9,'o':{'items':[{'size.cm':5,'x':['\\ud800']}]}}");
        send("{'t':10,'o':{'items':[{'size.cm':5},{'size.cm':");
        send("{'t':11,'o':{'items':[{'size.cm':1000}]}}");
        assertThat(readPayloads())
                .isEqualTo(Map.of("m total global", "{'n':9,'cm':1113.5}", "all total global", "{'n':9}"));
        assertThat(harness.output.deadLetters)
                .map(DeadLetter::reason)
                .containsExactlyInAnyOrder(
                        RejectionReason.BAD_VALUE,
                        RejectionReason.TOO_LARGE,
                        RejectionReason.MALFORMED,
                        RejectionReason.MALFORMED);
    }

    private static String createArray(int length) {
        return "[" + "0,".repeat(length - 1) + "0]";
    }

    private void start(String sourceSettings, String streams, String metrics) {
        String yaml = "name: p\nsource: {topics: [in], time: {field: t, unit: s}" + sourceSettings + "}\nstreams: {"
                + streams + "}\nmetrics: {" + metrics.replace('\n', ' ') + "}";
        harness = new StageTestHarness(PipelineFile.parse(yaml, "test.yaml", Map.of()), 2);
    }

    private void send(String event) {
        harness.sendEvent(0, event.replace('\'', '"'));
    }

    private Map<String, String> readPayloads() {
        harness.drainOutput();
        Map<String, String> payloads = harness.readLatestPayloads();
        payloads.replaceAll((name, payload) -> payload.replace('"', '\''));
        return payloads;
    }
}
