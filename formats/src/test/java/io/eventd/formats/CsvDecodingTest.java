package io.eventd.formats;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.eventd.core.config.SourceConfig;
import io.eventd.formats.csv.CsvLayout;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class CsvDecodingTest {
    private final DecoderFixture decoder = DecoderFixture.forCsv(List.of("a", "b", "c"), "a", "c");

    @ParameterizedTest
    @CsvSource(delimiterString = "=>", quoteCharacter = '`', textBlock = """
            1,2,广东 => <1>|<广东>
            ,x,"" => null|<>
            NA,x,na => null|<na>
            "a,""b",x,5" => <a,"b>|<5">
            "1¶2",x,3¶ => <1¶2>|<3>
            1,2,3,, => <1>|<3>
            A, b,c => blank
            ,, => blank
            1,2 => malformed: the row has 2 cells for 3 columns
            1;2;3 => malformed: the row has 1 cell for 3 columns; check source.separator and source.format
            1,2,3,4 => malformed: the row has 4 cells for 3 columns; a cell that contains the separator must be quoted
            1,"2,3 => malformed: cell 2 starts with a quote but does not end with one
            1,"2"x,3 => malformed: cell 2 starts with a quote but does not end with one
            1,2,3¶4,5,6 => malformed: the record contains more than one row
            """)
    void decodesRowWithoutAffectingNextRow(String row, String expected) {
        assertThat(decoder.decode("7,8,9")).isEqualTo("<7>|<9>");
        assertThat(decoder.decode(row.replace("¶", "\r\n"))).isEqualTo(expected.replace("¶", "\r\n"));
        assertThat(decoder.decode("4,5,6")).isEqualTo("<4>|<6>");
    }

    @Test
    void decodesRowsAcrossParserBufferBoundary() {
        for (int length = 3980; length < 4020; length++) {
            String cell = "x".repeat(length);
            assertThat(decoder.decode("1,2,\"" + cell + "\"")).isEqualTo("<1>|<" + cell + ">");
            assertThat(decoder.decode("1,2," + cell + "\n4")).startsWith("malformed");
        }
    }

    @Test
    void layoutHeaderKeepsReleasedNameOfAmbiguousColumns() {
        String releasedHeader = """
                {"version":1,"layout":{"columns":["a","c"],"separator":";","padded":false,"decimalCommas":[],\
                "inDoubt":[0,1]}}""";
        assertThat(CsvLayout.of(List.of("a", "c"), ';', false, null).toBytes())
                .asString(UTF_8)
                .isEqualTo(releasedHeader);
        assertThat(decoder.decode("1.200;x".getBytes(UTF_8), releasedHeader.getBytes(UTF_8)))
                .startsWith("malformed: 1.200 may be 1200");
    }

    @Test
    void appliesConfiguredDecimalComma() {
        DecoderFixture decimalCommaDecoder =
                new DecoderFixture(new SourceConfig.Format.Csv(List.of("a", "b"), ';', ',', List.of()), "a", "b");
        assertThat(decimalCommaDecoder.decode("1.200;a,5")).isEqualTo("<1200>|<a,5>");
        byte[] ambiguousLayout =
                CsvLayout.of(List.of("a", "b"), ';', false, null).toBytes();
        assertThat(decimalCommaDecoder.decode("1.200;x".getBytes(UTF_8), ambiguousLayout))
                .isEqualTo("<1200>|<x>");
    }

    @Test
    void prefersLayoutHeaderToConfiguredColumns() {
        byte[] layout = new CsvLayout(List.of("C", "x", "a"), ';', true, List.of(0), List.of()).toBytes();
        assertThat(new String(layout, UTF_8)).isEqualTo("""
                {"version":1,"layout":{"columns":["C","x","a"],"separator":";","padded":true,"decimalCommas":[0]}}""");
        assertThat(decoder.decode("1.200,5; x; 3,5".getBytes(UTF_8), layout)).isEqualTo("<3,5>|<1200.5>");
        assertThat(decoder.decode("1, 2, 3")).isEqualTo("<1>|< 3>");
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "null", "{}", "{\"version\":1}", "{\"version\":1,\"layout\":{\"columns\":[null]}}"})
    void rejectsUnparsableLayoutHeader(String layout) {
        assertThat(decoder.decode(new byte[] {'1'}, layout.getBytes(UTF_8)))
                .startsWith("malformed: the record's eventd-csv header");
    }

    @Test
    void rejectsRowWithoutLayoutHeaderOrConfiguredColumns() {
        assertThat(DecoderFixture.forCsv(List.of(), "a").decode("1,2")).contains("set source.columns");
    }

    @Test
    void matchesDottedPathToColumnName() {
        assertThat(DecoderFixture.forCsv(List.of("geo.city", "x"), "geo/city").decode("Paris,1"))
                .isEqualTo("<Paris>");
    }
}
