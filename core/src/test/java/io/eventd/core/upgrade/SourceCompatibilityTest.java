package io.eventd.core.upgrade;

import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.eventd.core.FatalException;
import io.eventd.core.TestResources;
import io.eventd.core.config.SourceConfig;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class SourceCompatibilityTest {
    private static final FormatFingerprinter FORMATS = format -> Map.of("format", format.toString());
    private static final List<SourceConfig> PREVIOUS = parseSource("topics: [a, b], time: {field: t}");

    @Test
    void allowsAddedTopicsAndChangedTimeouts() {
        List<SourceConfig> current = parseSource(
                "topics: [c, b, a], start: latest, time: {field: t, out-of-order: 1s, lateness: 1s, idle: 1s}");
        assertThatCode(() -> SourceCompatibility.requireCompatible(PREVIOUS, current, FORMATS))
                .doesNotThrowAnyException();
    }

    @Test
    void namesRemovedTopicsAndChangedSettings() {
        List<SourceConfig> current = parseSource("topics: [a], format: csv, dedupe: {fields: id, within: 1m}");
        assertThatThrownBy(() -> SourceCompatibility.requireCompatible(PREVIOUS, current, FORMATS))
                .isInstanceOf(FatalException.class)
                .hasMessageStartingWith("Incompatible source change: topic b was removed, source.format changed,"
                        + " source.time.field changed, source.dedupe.fields changed, source.dedupe.within changed.")
                .hasMessageContaining("--reprocess");
    }

    private static List<SourceConfig> parseSource(String settings) {
        return TestResources.createPipeline(settings).sources();
    }
}
