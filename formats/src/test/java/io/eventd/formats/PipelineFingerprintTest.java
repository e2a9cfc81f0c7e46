package io.eventd.formats;

import static org.assertj.core.api.Assertions.assertThat;

import io.eventd.core.config.Pipeline;
import io.eventd.core.pipelinefile.PipelineFile;
import io.eventd.core.plan.PipelinePlan;
import io.eventd.core.upgrade.SemanticFingerprint;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** Tests semantic fingerprints together with the part that the input format supplies. */
class PipelineFingerprintTest {
    private static final String ALL_SETTINGS = """
            name: shop
            kafka: {bootstrap: [a:1, b:2], properties: {acks: all, sasl: {mechanism: PLAIN}}}
            redis: {uri: "localhost:6379"}
            flink: {parallelism.default: 2}
            source:
              topics: [orders, refunds]
              format: csv
              columns: [id, t, k]
              separator: ";"
              nulls: [NULL, NA]
              start: 2024-01-01 08:00:00
              time: {field: t, unit: s, zone: Asia/Shanghai}
              dedupe: {fields: [id], within: 10m}
            metrics:
              best:
                where: k <> 'x'
                by: [k, "substring(id, 1, 2)"]
                window: {size: 1d}
                values: {n: count(*), last: max(t)}
                having: n > 1
                top: {n: 3, by: n, per: [k]}
                emit: live
                keep: [windows, latest]
            """;

    /** A running pipeline keeps its state only if these texts do not change. */
    @Test
    void keepsReleasedSemanticFingerprints() {
        assertThat(fingerprintSource(parse(ALL_SETTINGS))).isEqualTo("""
                v1; columns=["id","t","k"]; dedupe.fields=["id"]; dedupe.within=600000; format=csv; nulls=["NA","NULL"]; \
                separator=";"; time.field="t"; time.out-of-order=10000; time.unit=SECONDS; time.zone=Asia/Shanghai; \
                topics=[orders,refunds]""");
        assertThat(SemanticFingerprint.of(parse(ALL_SETTINGS).metrics().getFirst()))
                .isEqualTo("""
                v1; by=["k",substring("id",1,2)]; emit=live; having=>("n",1); top.by="n"; top.n=3; top.per=["k"]; \
                values."last"=max("t"); values."n"=count(); where=<>("k",'x'); \
                window=calendar(P1D,P1D,false,0,Asia/Shanghai)""");
    }

    @Test
    void ignoresFormattingInSemanticFingerprints() {
        Pipeline reformatted = parse("\uFEFF---\n" + """
                metrics:
                    best:
                        emit: LIVE
                        keep: Latest
                        ttl: Never
                        lateness: 0
                        top: {per: (k), by: n, n: "3"}
                        values: {last: MAX( t ), n: Count(*)}
                        window: 1 Day
                        having: (n>1)
                        by: k, SUBSTR(id,1,2)
                        where: >
                            k
                            != 'x'
                source:
                    dedupe: {within: PT10M, fields: id}
                    time: {zone: asia/shanghai, unit: Seconds, field: t}
                    topics: refunds, orders
                    format: CSV
                    columns: id,t,k
                    nulls: NA, NULL
                    separator: semicolon
                name: shop
                kafka:
                ---
                """.replace("\n", "\r\n"));
        assertThat(fingerprintSource(reformatted)).isEqualTo(fingerprintSource(parse(ALL_SETTINGS)));
        assertThat(SemanticFingerprint.of(reformatted.metrics().getFirst()))
                .isEqualTo(SemanticFingerprint.of(parse(ALL_SETTINGS).metrics().getFirst()));
    }

    private static String fingerprintSource(Pipeline pipeline) {
        return SemanticFingerprint.of(
                PipelinePlan.of(pipeline).sources().getFirst().config(), InputFormats::getFingerprint);
    }

    private static Pipeline parse(String yaml) {
        return PipelineFile.parse(yaml, "p.yaml", Map.of());
    }
}
