package io.eventd.core.result;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class ResultHeadersTest {
    private static final RetentionPolicy WINDOWS = new RetentionPolicy(Duration.ofMinutes(5), true, false, false);
    private static final RetentionPolicy LATEST = new RetentionPolicy(Duration.ofMillis(1), false, true, false);
    private static final RetentionPolicy SESSIONS = new RetentionPolicy(null, true, true, true);

    @Test
    void encodesDocumentedNamesAndValues() {
        assertThat(toStrings(ResultHeaders.encode(WINDOWS, false, 0)))
                .isEqualTo(Map.of("ttl", "300000", "keep", "windows"));
        assertThat(toStrings(ResultHeaders.encode(SESSIONS, true, 0)))
                .isEqualTo(Map.of("ttl", "never", "keep", "windows,latest", "session", "true", "correction", "true"));
        assertThat(ResultHeaders.encode(null, false, 0)).isEmpty();
    }

    @Test
    void decodesEncodedPolicy() {
        for (RetentionPolicy policy : List.of(WINDOWS, LATEST, SESSIONS)) {
            assertThat(ResultHeaders.decodePolicy(ResultHeaders.encode(policy, true, 0)::get))
                    .isEqualTo(policy);
        }
    }

    @Test
    void decodesMissingOrInvalidPolicyAsNull() {
        assertThat(ResultHeaders.decodePolicy(name -> null)).isNull();
        assertThat(ResultHeaders.decodePolicy(name -> "soon".getBytes(US_ASCII)))
                .isNull();
    }

    @Test
    void limitsWindowGenerationToThatOfTheRecord() {
        byte[] header = ResultHeaders.encode(null, false, 3).get("window-generation");
        assertThat(ResultHeaders.decodeWindowGeneration(header, 4)).isEqualTo(3);
        assertThat(ResultHeaders.decodeWindowGeneration(header, 2)).isEqualTo(2);
        assertThat(ResultHeaders.decodeWindowGeneration(null, 2)).isZero();
    }

    private static Map<String, String> toStrings(Map<String, byte[]> headers) {
        Map<String, String> strings = new HashMap<>();
        headers.forEach((name, value) -> strings.put(name, new String(value, US_ASCII)));
        return strings;
    }
}
