package io.eventd.core.upgrade;

import static org.assertj.core.api.Assertions.assertThat;

import io.eventd.core.TestResources;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** The expected values are those of the first release. A running pipeline keeps its state only if they do not change. */
class SemanticFingerprintTest {
    /** The fingerprint of the CSV settings in {@code all-settings.yaml}. */
    private static final Map<String, String> CSV_FINGERPRINT = Map.of(
            "format",
            "csv",
            "columns",
            SemanticFingerprint.quoteAll(List.of("id", "t", "k")),
            "separator",
            SemanticFingerprint.quote(";"),
            "decimal",
            SemanticFingerprint.quote(","),
            "nulls",
            SemanticFingerprint.quoteAll(List.of("NA", "NULL")));

    @Test
    void computesReleasedDigestOfPipelineWithAllSettings() {
        assertThat(SemanticFingerprint.digestPipeline(
                        TestResources.readPipelineWithAllSettings(), format -> CSV_FINGERPRINT))
                .isEqualTo("6dba195a6382");
    }

    @Test
    void computesReleasedDigestOfPipelineWithDefaults() {
        assertThat(SemanticFingerprint.digestPipeline(
                        TestResources.createPipeline("topics: t"), format -> Map.of("format", "json")))
                .isEqualTo("895afbb98a2d");
    }
}
