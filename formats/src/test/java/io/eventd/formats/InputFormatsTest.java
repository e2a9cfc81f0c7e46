package io.eventd.formats;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.eventd.core.config.SourceConfig;
import io.eventd.core.event.Event;
import io.eventd.core.event.RecordHeaders;
import io.eventd.formats.csv.CsvLayout;
import io.eventd.formats.spi.FileLayout;
import io.eventd.formats.spi.InputFormat;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class InputFormatsTest {
    private static final InputFormat JSON = InputFormats.of(new SourceConfig.Format.Json(List.of()));
    private static final InputFormat CSV =
            InputFormats.of(new SourceConfig.Format.Csv(List.of(), null, null, List.of()));

    @Test
    void fingerprintOmitsUnsetSettings() {
        assertThat(JSON.getFingerprint()).isEqualTo(Map.of("format", "json"));
        assertThat(CSV.getFingerprint()).isEqualTo(Map.of("format", "csv"));
    }

    @Test
    void csvFingerprintHasReleasedText() {
        var config = new SourceConfig.Format.Csv(List.of("t", "a\"b"), '\t', ',', List.of("NULL", "NA"));

        assertThat(InputFormats.getFingerprint(config))
                .isEqualTo(Map.of(
                        "format", "csv",
                        "columns", "[\"t\",\"a\\\"b\"]",
                        "separator", "\"\\t\"",
                        "decimal", "\",\"",
                        "nulls", "[\"NA\",\"NULL\"]"));
    }

    @Test
    void onlyCsvUsesLayoutHeader() {
        assertThat(JSON.getHeaderNames()).isEmpty();
        assertThat(CSV.getHeaderNames()).containsExactly(RecordHeaders.LAYOUT);
    }

    @Test
    void exportsJsonRecordAsOneLine() {
        assertThat(JSON.encodeExportRecord(createEvent("{\r\n\"a\":1}")))
                .asString(UTF_8)
                .isEqualTo("{  \"a\":1}\n");
        assertThat(JSON.getExportLayout(null).encodeFileHeader()).isEmpty();
    }

    @Test
    void exportsCsvRowUnchangedBelowQuotedHeaderRow() {
        byte[] layoutHeader =
                CsvLayout.of(List.of("a", "b\"c"), ';', false, null).toBytes();

        assertThat(CSV.getExportLayout(layoutHeader).encodeFileHeader())
                .asString(UTF_8)
                .isEqualTo("\"a\";\"b\"\"c\"\n");
        assertThat(CSV.encodeExportRecord(createEvent("1;\"x\ny\"")))
                .asString(UTF_8)
                .isEqualTo("1;\"x\ny\"\n");
    }

    @Test
    void csvExportLayoutsDifferByDecimalCommaButNotByAmbiguity() {
        CsvLayout ambiguous = CsvLayout.of(List.of("a", "b"), ';', false, null);

        assertThat(CSV.getExportLayout(ambiguous.toBytes()))
                .isEqualTo(
                        CSV.getExportLayout(ambiguous.withDecimalSeparator('.').toBytes()))
                .isNotEqualTo(
                        CSV.getExportLayout(ambiguous.withDecimalSeparator(',').toBytes()));
    }

    @Test
    void exportsCsvWithoutHeaderRowIfLayoutHeaderIsMissingOrUnparsable() {
        assertThat(CSV.getExportLayout(null)).isEqualTo(FileLayout.HEADERLESS);
        assertThat(CSV.getExportLayout("{}".getBytes(UTF_8))).isEqualTo(FileLayout.HEADERLESS);
    }

    private static Event createEvent(String value) {
        Event event = new Event(0);
        event.setValue(value.getBytes(UTF_8));
        return event;
    }
}
