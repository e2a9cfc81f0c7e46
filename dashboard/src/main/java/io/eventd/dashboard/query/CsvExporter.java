package io.eventd.dashboard.query;

import io.eventd.core.config.Metric;
import java.io.OutputStream;
import java.time.Instant;
import java.time.ZoneId;
import java.time.format.DateTimeFormatter;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.SequenceWriter;
import tools.jackson.databind.SerializationFeature;
import tools.jackson.dataformat.csv.CsvMapper;
import tools.jackson.dataformat.csv.CsvSchema;
import tools.jackson.dataformat.csv.CsvWriteFeature;

/** Writes results as CSV, with one column for each {@code by} field and each value. */
public final class CsvExporter {
    private static final Pattern FORMULA_START = Pattern.compile("\\s*[=+\\-@＝＋－＠]");
    private static final Pattern NUMBER = Pattern.compile("-?\\d+(\\.\\d+)?");
    private static final CsvMapper CSV = CsvMapper.builder()
            .enable(CsvWriteFeature.STRICT_CHECK_FOR_QUOTING)
            .disable(SerializationFeature.FLUSH_AFTER_WRITE_VALUE)
            .build();

    private final Metric metric;
    private final DateTimeFormatter timeFormat;
    private final SequenceWriter writer;

    /** Buffers the header, so nothing reaches {@code out} before there are rows or {@link #finishOutput} is called. */
    public CsvExporter(Metric metric, ZoneId zone, OutputStream out) {
        this.metric = metric;
        timeFormat = DateTimeFormatter.ISO_OFFSET_DATE_TIME.withZone(zone);
        writer = CSV.writer(CsvSchema.emptySchema().withLineSeparator("\r\n")).writeValues(out);
        List<String> columns = new ArrayList<>(List.of("windowStart", "windowEnd"));
        columns.addAll(metric.by());
        if (metric.top() != null) {
            columns.add("rank");
        }
        columns.addAll(List.of("closed", "corrected"));
        if (metric.top() == null) {
            columns.add("events");
        }
        metric.values().forEach(value -> columns.add(value.name()));
        writeLine(columns);
    }

    public void writeRow(LabeledRow labeled) {
        ResultRow row = labeled.row();
        List<String> cells = new ArrayList<>(List.of(formatTime(row.windowStart()), formatTime(row.windowEnd())));
        for (int i = 0; i < metric.by().size(); i++) {
            cells.add(formatField(labeled, i));
        }
        if (metric.top() != null) {
            cells.add(String.valueOf(labeled.rank()));
        }
        cells.addAll(List.of(Boolean.toString(row.closed()), Boolean.toString(row.corrected())));
        if (metric.top() == null) {
            cells.add(String.valueOf(row.eventCount()));
        }
        metric.values().forEach(value -> cells.add(formatValue(row.payload().path(value.name()))));
        writeLine(cells);
    }

    /** Call it only after the last row, since it completes the response. */
    public void finishOutput() {
        writer.close();
    }

    private void writeLine(List<String> cells) {
        cells.replaceAll(CsvExporter::escapeFormula);
        writer.write(cells);
    }

    /** A window from before an upgrade may have other {@code by} fields. Its label then goes into the first column. */
    private String formatField(LabeledRow row, int index) {
        if (row.fields().size() != metric.by().size()) {
            return index == 0 ? row.label() : "";
        }
        return Objects.toString(row.fields().get(index), "");
    }

    private String formatTime(@Nullable Long millis) {
        return millis == null ? "" : timeFormat.format(Instant.ofEpochMilli(millis));
    }

    private static String formatValue(JsonNode value) {
        if (value.isNull() || value.isMissingNode()) {
            return "";
        }
        if (value.isNumber()) {
            return value.decimalValue().toPlainString();
        }
        return value.isString() ? value.asString() : JsonMappers.EXACT.writeValueAsString(value);
    }

    /** Prevents CSV injection: a leading apostrophe makes a spreadsheet treat the cell as text. */
    private static String escapeFormula(String cell) {
        return FORMULA_START.matcher(cell).lookingAt() && !NUMBER.matcher(cell).matches() ? "'" + cell : cell;
    }
}
