package io.eventd.core.pipelinefile;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.eventd.core.config.HttpSettings;
import io.eventd.core.config.Pipeline;
import io.eventd.core.config.TargetConfig;
import io.eventd.core.config.TlsSettings;
import io.eventd.core.journal.DefinitionHistory;
import io.eventd.core.upgrade.SemanticFingerprint;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class TargetConfigParserTest {
    private static final String BASE = """
            name: Shop
            source: {topics: [orders]}
            metrics: {sales: {by: [country], values: {revenue: sum(total)}}}
            """;

    @Test
    void turnsCredentialsIntoHeaders() {
        Pipeline pipeline = parseTargets("""
                {a: {type: OpenSearch, url: "https://u:p%40ss@host:9200/prefix/"},
                 b: {type: elasticsearch, url: "http://host", index: b, api-key: "${SECRET}"},
                 c: {type: webhook, url: "http://host/a@b?k=1#x", token: t, headers: {X-Team: ops}, metrics: sales}}""");

        assertThat(pipeline.targets())
                .extracting(TargetConfig::http)
                .containsExactly(
                        new HttpSettings(
                                "https://host:9200/prefix",
                                Map.of("Authorization", "Basic dTpwQHNz"),
                                TlsSettings.DEFAULT),
                        new HttpSettings("http://host", Map.of("Authorization", "ApiKey hunter2"), TlsSettings.DEFAULT),
                        new HttpSettings(
                                "http://host/a@b?k=1",
                                Map.of("Authorization", "Bearer t", "X-Team", "ops"),
                                TlsSettings.DEFAULT));
        assertThat(pipeline.targets().getFirst().destination()).isEqualTo(new TargetConfig.SearchIndex("shop-metrics"));
        assertThat(pipeline.targets().getLast().includesMetric("other")).isFalse();
        assertThat(pipeline.targets().toString()).doesNotContain("hunter2", "host");
    }

    @Test
    void omitsTargetWhoseOptionalUrlIsUnset() {
        assertThat(parseTargets("{a: {type: opensearch, url: '${UNSET:-}'}}").targets())
                .isEmpty();
    }

    @Test
    void changesNoDefinitionOrDigest() {
        Pipeline original = PipelineFile.parse(BASE, "p.yaml", Map.of());
        Pipeline withTarget = parseTargets("{a: {type: webhook, url: 'http://host'}}");

        assertThat(DefinitionHistory.createInitial(original).currentEpoch().canResumeWith(withTarget))
                .isTrue();
        assertThat(SemanticFingerprint.digestPipeline(withTarget, format -> Map.of()))
                .isEqualTo(SemanticFingerprint.digestPipeline(original, format -> Map.of()));
    }

    @ParameterizedTest
    @CsvSource(delimiterString = "=>", quoteCharacter = '~', textBlock = """
            url: 'http://h'                                                    => type: is missing
            type: webhok, url: 'http://h'                                      => webhook
            type: webhook                                                      => url: is missing
            type: webhook, url: '${EMPTY}'                                     => url: is missing
            type: webhook, url: 'ftp://hunter2'                                => http:// or https://
            type: webhook, url: 'http://h/a hunter2'                           => http:// or https://
            type: opensearch, url: 'http://h?hunter2'                          => with no query
            type: opensearch, url: 'http://h', index: 'a*'                     => lowercase ASCII
            type: opensearch, url: 'http://h', body: {a: b}                    => applies only to a webhook
            type: opensearch, url: 'http://u:hunter2@h', api-key: hunter2      => another setting already sets
            type: webhook, url: 'http://h', token: t, headers: {authorization: hunter2} => another setting already sets
            type: webhook, url: 'http://h', headers: {Host: hunter2}           => a header that eventd sets
            type: webhook, url: 'http://h', headers: {A: "hunter2\\nB: c"}     => ASCII text on one line
            type: webhook, url: 'http://h', metrics: [sale]                    => unknown metric sale
            type: webhook, url: 'http://h', metrics: []                        => metrics: is empty
            type: webhook, url: 'http://h', body: {a: '{{payload.revenu}}'}    => payload.revenue
            type: webhook, url: 'http://h', body: '{"hunter2": {{events}}}'    => inside a quoted string
            type: webhook, url: 'http://h', body: &a [*a]                      => 50 levels
            type: opensearch, url: 'http://h'}, b: {type: opensearch, url: 'http://h' => same index
            """)
    void reportsErrorsWithoutSecrets(String settings, String expectedMessage) {
        assertThatThrownBy(() -> parseTargets("{a: {" + settings + "}}"))
                .isInstanceOf(PipelineFileException.class)
                .hasMessageContaining(expectedMessage)
                .hasMessageNotContaining("hunter2");
    }

    private static Pipeline parseTargets(String targets) {
        return PipelineFile.parse(BASE + "targets: " + targets, "p.yaml", Map.of("SECRET", "hunter2", "EMPTY", ""));
    }
}
