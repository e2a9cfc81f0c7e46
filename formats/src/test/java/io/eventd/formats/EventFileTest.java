package io.eventd.formats;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_16;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.eventd.core.FatalException;
import io.eventd.core.config.Pipeline;
import io.eventd.core.event.Event;
import io.eventd.core.event.EventDecoder;
import io.eventd.core.event.FieldPath;
import io.eventd.core.event.RecordHeaders;
import io.eventd.core.metric.CompiledSource;
import io.eventd.core.pipelinefile.PipelineFile;
import io.eventd.core.plan.PipelinePlan;
import io.eventd.core.result.RejectedException;
import io.eventd.core.value.ValueText;
import io.eventd.formats.spi.FileRecord;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.zip.GZIPOutputStream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class EventFileTest {
    private static final String JSON = "format: json";
    private static final String CSV = "format: csv";
    private static final String CSV_WITH_COLUMNS = "format: csv, columns: [t, user, amount]";
    private static final List<String> EXPECTED_EVENTS = List.of("ann 1.5", "bo 1200");

    @TempDir
    Path directory;

    /** A and B are placeholders for the two events. */
    @ParameterizedTest
    @ValueSource(
            strings = {
                "A\nB\n",
                "\uFEFFA\r\n\r\n \r\n\uFEFFB",
                "A\rB\r",
                "AB",
                "A B",
                "[A,B]",
                "[\n  A,\n  B\n]\n",
                "A,\nB,\n",
                "[A]\n[]\n[B]"
            })
    void readsJsonLinesArraysAndConcatenatedObjects(String template) throws IOException {
        String text = template.replace("A", createEventJson("ann", "1.5")).replace("B", createEventJson("bo", "1200"));
        assertThat(readEvents(JSON, text)).isEqualTo(EXPECTED_EVENTS);
        assertThat(readEvents(
                        JSON,
                        text.replace("{", "{\n    ").replace(",\"", ",\n    \"").replace("}", "\n}")))
                .isEqualTo(EXPECTED_EVENTS);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "{\"a\":",
                "{\"a\":[",
                "{\"a\":\"open",
                "{",
                "[1]",
                "null",
                "oops, here",
                "{\"t\":1} oops",
                "{\"a\" 1}",
                "}"
            })
    void malformedLineDoesNotAffectOtherLines(String malformedLine) throws IOException {
        assertThat(readEvents(
                        JSON,
                        String.join(
                                "\r\n",
                                malformedLine,
                                createEventJson("ann", "1.5"),
                                "",
                                malformedLine,
                                createEventJson("bo", "1200"),
                                malformedLine)))
                .containsExactly("malformed@1", "ann 1.5", "malformed@4", "bo 1200", "malformed@6");
    }

    @Test
    void readsMalformedPrettyPrintedObjectAsOneRecord() throws IOException {
        assertThat(readEvents(JSON, """
                [
                  {
                    "t": oops,
                    "items": [
                      {"t": 1, "user": "inner"}
                    ]
                  }, {
                    "t": 1, "user": "bo", "amount": 2
                  },
                  null,
                  {"t": 1, "user": "cy", "amount": 3}
                ]""")).containsExactly("malformed@2", "bo 2", "malformed@10", "cy 3");
    }

    @Property(tries = 50, seed = "1")
    void truncatedLinesDoNotAffectOtherLines(@ForAll long seed) throws IOException {
        Random random = new Random(seed);
        List<String> lines = new ArrayList<>();
        List<String> expected = new ArrayList<>();
        for (int line = 1; line <= 40; line++) {
            String completeLine = "{\"l\":[{\"x\":\"" + "y".repeat(random.nextInt(20) == 0 ? 200_000 : 1) + "\"}],"
                    + createEventJson("u", "" + line).substring(1);
            boolean truncate = random.nextBoolean();
            lines.add(
                    truncate ? completeLine.substring(0, 1 + random.nextInt(completeLine.length() - 1)) : completeLine);
            expected.add(truncate ? "malformed@" + line : "u " + line);
        }
        Path file = Files.writeString(Files.createTempFile("events", ".jsonl"), String.join("\n", lines));
        try {
            assertThat(readEvents(JSON, file)).isEqualTo(expected);
        } finally {
            Files.delete(file);
        }
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "t,user,amount\n1,ann,1.5\n2,bo,1200",
                "\uFEFFT,USER,Amount\r\n1,\"ann\",1.5\r\n\r\n,,\r\n2,bo,1200\r\n",
                "amount\tt\tuser\r1.5\t1\tann\r1200\t2\tbo\r",
                "t \tx\tuser\tamount\n1\t\t ann\t1.5\n2\t\tbo\t1200",
                "sep=:\nt:user:amount\n1:ann:1.5\n2:bo:1200",
                "Sales by user, 2024\nuser,,\n\nt,user,amount\n1,ann,1.5\nt,user,amount\n2,bo,1200",
                "t, user, amount\n1, ann, 1.5\n2, \"bo\", 1200",
                "t;user;amount\n1;ann;1,5\n2;bo;1.200",
                "t|user|amount|\n1|ann|1.5\n2|bo|1200|",
                ",t,user,\"a\nnote\",amount\n0,1,ann,\"x,\r\n\r\n\"\"y\"\"\",1.5\n1,2,bo,5\" disk,1200"
            })
    void readsCommonCsvDialects(String text) throws IOException {
        assertThat(readEvents(CSV, text)).isEqualTo(EXPECTED_EVENTS);
        assertThat(readEvents(CSV_WITH_COLUMNS, text)).isEqualTo(EXPECTED_EVENTS);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "1,ann,1.5\n2,bo,1200",
                "1;ann;1.5\n2;bo;1200",
                "1, ann, 1.5\n2, bo, 1200",
                "t,name,amount\n1,ann,1.5\n2,bo,1200",
                "1,ann,1.5\nt,user,amount\n2,bo,1200"
            })
    void readsCsvWithoutHeaderUsingConfiguredColumns(String text) throws IOException {
        assertThat(readEvents(CSV_WITH_COLUMNS, text)).isEqualTo(EXPECTED_EVENTS);
    }

    @Test
    void treatsPointAsThousandsSeparatorOnlyWithDecimalCommas() throws IOException {
        assertThat(readEvents(CSV, "t;user;amount;rate\n1;a.1;1.200;0,5")).containsExactly("a.1 1200");
        assertThat(readEvents(CSV, "t;user;amount;rate\n1;a.1;1.200;0.5")).containsExactly("malformed@2");
        assertThat(readEvents(CSV, "t;user;amount\n1;192.168.100.200;1,5")).containsExactly("192.168.100.200 1.5");
    }

    @Test
    void rejectsNumberWithAmbiguousDecimalSeparator() throws IOException {
        String text = "t;user;amount\n1;ann;1.200\n2;bo;950";
        assertThat(readEvents(CSV, text)).containsExactly("malformed@2", "bo 950");
        assertThat(readEvents(CSV + ", decimal: comma", text)).containsExactly("ann 1200", "bo 950");
        assertThat(readEvents(CSV + ", decimal: point", text)).containsExactly("ann 1.200", "bo 950");
        assertThat(readEvents(CSV, text.replace(';', ','))).containsExactly("ann 1.200", "bo 950");
        assertThat(readEvents(CSV, text.replace("1.200", "1.200 "))).containsExactly("malformed@2", "bo 950");
        assertThat(readEvents(CSV + ", decimal: comma", text + "\n3;cy;10.5"))
                .containsExactly("ann 1200", "bo 950", "cy 10.5");
        assertThat(readEvents(CSV, "t;user;amount;\n1;ann;10.5\n2;bo;1.200")).containsExactly("ann 10.5", "bo 1.200");
        assertThat(readEvents(CSV + ", nulls: [k.A.]", "t;user;amount;rate\n1;a;k.A.;0,5\n2;b;k.A.;1\n3;c;1.200;1"))
                .endsWith("c 1200");
    }

    @Test
    void detectsDecimalSeparatorBeyondFirstSample() throws IOException {
        String integerRows = "t;user;amount\n" + "1;ann;7\n".repeat(1000);
        assertThat(readEvents(CSV, integerRows + "2;bo;1.200\n3;cy;10,5\n4;di;2.300"))
                .endsWith("bo 1200", "cy 10.5", "di 2300");
        assertThat(readEvents(CSV, integerRows + "2;bo;10.5\n" + "1;ann;7\n".repeat(1000) + "4;di;2.300"))
                .endsWith("di 2.300");
        assertThat(readEvents(CSV, integerRows + "2;bo;1.200\n" + "1;ann;7\n".repeat(1000) + "3;cy;10,5"))
                .contains("malformed@1002")
                .endsWith("cy 10.5");
    }

    @Test
    void unbalancedQuoteDoesNotAffectOtherLines() throws IOException {
        assertThat(readEvents(CSV, "t,user,amount\n1,\"ann,1\n2,bo,2\n3,\"cy\",3\n4,\"di,4\n5,ed,5"))
                .containsExactly("malformed@2", "bo 2", "cy 3", "malformed@5", "ed 5");
        assertThat(readEvents(CSV, "t,user,amount\n1,\"ann,1\n2,bo,2\n3,cy,3\n4,di\",4"))
                .containsExactly("malformed@2", "bo 2", "cy 3", "di\" 4");
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "\n\n", "\uFEFF"})
    void readsNoRecordsFromEmptyFile(String text) throws IOException {
        assertThat(readEvents(JSON, text)).isEmpty();
        assertThat(readEvents(CSV, text)).isEmpty();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            json | t,user¶1,ann | set source.format to csv
            csv | {"t":1} | Set source.format to json
            csv | 1,ann,5¶2,bo,6 | source.columns
            csv | t,user,user¶1,a,b | more than one column named user
            json | [{"t":1},{"t":},{"t":3}] | line 1: the array's element that begins {"t":}
            """)
    void rejectsUnreadableFileWithCause(String format, String text, String message) {
        assertThatThrownBy(() -> readEvents("format: " + format, text.replace('¶', '\n')))
                .isInstanceOf(FatalException.class)
                .hasMessageContaining(message);
    }

    @Test
    void rejectsEncodingsOtherThanUtf8() throws IOException {
        Path utf16File = Files.writeString(directory.resolve("wide"), createEventJson("ann", "1"), UTF_16);
        assertThatThrownBy(() -> readEvents(JSON, utf16File)).hasMessageContaining("not UTF-8");
        Path header = Files.writeString(directory.resolve("header"), "t,user,coût\n1,a,2", ISO_8859_1);
        assertThatThrownBy(() -> readEvents(CSV, header)).hasMessageContaining("not UTF-8");
        Path row = Files.writeString(directory.resolve("row"), "t,user,amount\n1,é,2\n2,bo,3", ISO_8859_1);
        assertThat(readEvents(CSV, row)).containsExactly("malformed@2", "bo 3");
    }

    @Test
    void detectsGzipByContentAndRejectsTruncatedGzip() throws IOException {
        ByteArrayOutputStream concatenated = new ByteArrayOutputStream();
        for (String line : List.of(createEventJson("ann", "1.5"), createEventJson("bo", "1200"))) {
            try (OutputStream member = new GZIPOutputStream(concatenated)) {
                member.write((line + "\n").getBytes(UTF_8));
            }
        }
        assertThat(readEvents(JSON, Files.write(directory.resolve("whole"), concatenated.toByteArray())))
                .isEqualTo(EXPECTED_EVENTS);
        Path truncated = Files.write(
                directory.resolve("cut"), Arrays.copyOf(concatenated.toByteArray(), concatenated.size() - 15));
        assertThatThrownBy(() -> readEvents(JSON, truncated))
                .isInstanceOf(FatalException.class)
                .hasMessageContaining("truncated");
    }

    @Test
    void rejectsMissingFileAndDirectory() {
        assertThatThrownBy(() -> readEvents(JSON, directory.resolve("absent")))
                .hasMessageEndingWith("absent: there is no such file.");
        assertThatThrownBy(() -> readEvents(JSON, directory)).hasMessageContaining("is a directory");
    }

    private static String createEventJson(String user, String amount) {
        return "{\"t\":1,\"user\":\"" + user + "\",\"amount\":" + amount + "}";
    }

    private List<String> readEvents(String source, String text) throws IOException {
        return readEvents(source, Files.writeString(directory.resolve("events"), text));
    }

    /** Returns each event's user and amount, or the reason and line number of its rejection. */
    static List<String> readEvents(String source, Path path) {
        Pipeline pipeline = PipelineFile.parse("""
                name: test
                source: {topics: [events], time: {field: t, unit: s}, %s}
                metrics: {m: {by: [user], values: {total: sum(amount)}}}
                """.formatted(source), "test.yaml", Map.of());
        CompiledSource compiled =
                CompiledSource.ofAll(PipelinePlan.of(pipeline)).getFirst();
        List<String> names = compiled.fields().stream().map(FieldPath::toString).toList();
        EventDecoder decoder = InputFormats.createDecoder(compiled);
        Event event = compiled.createEvent();
        List<String> outcomes = new ArrayList<>();
        try (EventFile file = EventFile.open(path, compiled)) {
            for (FileRecord record = file.readRecord(); record != null; record = file.readRecord()) {
                event.setValue(record.value());
                event.headers.set(RecordHeaders.LAYOUT, record.layoutHeader());
                try {
                    if (decoder.decode(event)) {
                        outcomes.add(ValueText.of(event.getField(names.indexOf("user"))) + " "
                                + ValueText.of(event.getField(names.indexOf("amount"))));
                    }
                } catch (RejectedException e) {
                    outcomes.add(e.reason().label() + "@" + record.lineNumber());
                }
            }
        }
        return outcomes;
    }
}
