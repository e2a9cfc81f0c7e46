package io.eventd.engine.graph;

import static org.assertj.core.api.Assertions.assertThat;

import io.eventd.core.pipelinefile.PipelineFile;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** Joins, from the input record to the published result. */
class JoinStreamTest {
    private StageTestHarness harness;

    @Test
    void selfJoinComparesKeysByTextAndKeepsNullKeys() {
        start("""
                joined: {join: {other: {from: source, match: k = other.k and v <> other.v, within: 5s, before: 1s, all: true}}}
                """, "m: {from: joined, by: [v], values: {rows: count(*), total: sum(other.v)}}");

        send("{'t':1,'k':7,'v':1}", "{'t':2,'k':'7','v':20}", "{'t':6,'k':7.0,'v':300}");
        send("{'t':3,'v':4}", "{'t':3,'v':5}");

        assertThat(readPayloads())
                .isEqualTo(Map.of(
                        "m total 1", "{'rows':2,'total':320}",
                        "m total 20", "{'rows':2,'total':301}",
                        "m total 300", "{'rows':1,'total':null}",
                        "m total 4", "{'rows':1,'total':null}",
                        "m total 5", "{'rows':1,'total':null}"));
    }

    @Test
    void correctionThatChangesKeyPassesThroughChainOfJoins() {
        start("""
                orders: {from: source, where: kind = 'order'},
                paid: {from: orders, join: {payment: {from: source, match: id = payment.orderId, within: 2s}}},
                settled: {from: paid, join: {transfer: {from: source, match: payment.id = transfer.paymentId, within: 2s}}},
                shipped: {from: settled, join: {parcel: {from: source, match: id = parcel.shipmentOf, within: 2s}}}
                """, "m: {from: shipped, values: {orders: count(*), amount: sum(transfer.v), parcels: count(parcel)}}");
        for (int id = 0; id < 20; id++) {
            send("{'t':1,'kind':'order','id':%d}".formatted(id));
            send("{'t':2,'paymentId':'p%d','v':5,'shipmentOf':%1$d}".formatted(id));
        }
        send("{'t':40}");
        assertThat(readPayloads()).containsEntry("m total global", "{'orders':20,'amount':null,'parcels':20}");
        harness.restartFromLastSnapshot(3);

        for (int id = 0; id < 20; id++) {
            send("{'t':2,'id':'p%d','orderId':%1$d}".formatted(id));
        }

        assertThat(readPayloads()).containsEntry("m total global", "{'orders':20,'amount':100,'parcels':20}");
    }

    private void start(String streams, String metrics) {
        String yaml = "name: p\nsource: {topics: [in], time: {field: t, unit: s}}\nstreams: {"
                + streams.replace('\n', ' ') + "}\nmetrics: {" + metrics + "}";
        harness = new StageTestHarness(PipelineFile.parse(yaml, "test.yaml", Map.of()), 2);
    }

    private void send(String... events) {
        for (String event : events) {
            harness.sendEvent(0, event.replace('\'', '"'));
        }
    }

    private Map<String, String> readPayloads() {
        harness.drainOutput();
        Map<String, String> payloads = harness.readLatestPayloads();
        payloads.replaceAll((name, payload) -> payload.replace('"', '\''));
        return payloads;
    }
}
