package io.eventd.cli.terminal;

import io.eventd.core.config.Metric;
import io.eventd.core.config.WindowSpec;
import io.eventd.core.result.MetricRecord;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import tools.jackson.core.StreamWriteFeature;
import tools.jackson.databind.DeserializationFeature;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** Formats one metric's results as a table, with a row for each result or top-N entry. */
public final class ResultTable {
    private static final int MAX_CELL_CHARACTERS = 60;
    private static final JsonMapper EXACT_DECIMAL_MAPPER = JsonMapper.builder()
            .enable(DeserializationFeature.USE_BIG_DECIMAL_FOR_FLOATS)
            .enable(StreamWriteFeature.WRITE_BIGDECIMAL_AS_PLAIN)
            .build();

    private final Metric metric;
    private final ZoneId zone;
    private final boolean hasWindowBounds;
    private final TableFormatter table;

    /** Times are shown in the zone of the metric's calendar window, or else in {@code sourceZone}. */
    public ResultTable(Metric metric, ZoneId sourceZone, Consumer<String> out) {
        this.metric = metric;
        this.zone = switch (metric.window()) {
            case WindowSpec.Calendar calendar -> calendar.zone();
            case WindowSpec.Fixed _, WindowSpec.Session _, WindowSpec.Total _, WindowSpec.Trailing _ -> sourceZone;
        };
        this.hasWindowBounds = metric.window().hasBounds();
        List<String> header = new ArrayList<>();
        if (hasWindowBounds) {
            header.addAll(List.of("from (" + DisplayFormats.formatZone(zone) + ")", "to"));
        }
        if (hasGroups()) {
            header.add(metric.dimension());
        }
        if (metric.top() != null) {
            header.addAll(List.of("rank", String.join(":", metric.by())));
        }
        metric.values().forEach(value -> header.add(value.name()));
        header.add("");
        this.table = new TableFormatter(header, out);
    }

    public static JsonNode parsePayload(MetricRecord result) {
        return EXACT_DECIMAL_MAPPER.readTree(String.valueOf(result.payload()));
    }

    public void addResult(MetricRecord result) {
        JsonNode payload = parsePayload(result);
        if (metric.top() == null) {
            addRow(result, List.of(), payload);
            return;
        }
        int rank = 0;
        for (JsonNode entry : payload.path("top")) {
            addRow(result, List.of(Integer.toString(++rank), formatCell(entry.path("dimensionValue"))), entry);
        }
    }

    public void flush() {
        table.flush();
    }

    private void addRow(MetricRecord result, List<String> rankCells, JsonNode values) {
        List<String> row = new ArrayList<>();
        Long start = result.windowStart();
        Long end = result.windowEnd();
        if (hasWindowBounds) {
            row.add(start == null ? "" : DisplayFormats.formatTime(start, zone));
            row.add(start == null || end == null ? "" : formatWindowEnd(start, end));
        }
        if (hasGroups()) {
            row.add(DisplayFormats.abbreviate(result.dimensionValue(), MAX_CELL_CHARACTERS));
        }
        row.addAll(rankCells);
        metric.values().forEach(value -> row.add(formatCell(values.path(value.name()))));
        row.add(start == null || result.closed() ? "" : "(open)");
        table.addRow(row);
    }

    /** Omits the date if it equals the date of {@code start}. */
    private String formatWindowEnd(long start, long end) {
        String text = DisplayFormats.formatTime(end, zone);
        String date = text.substring(0, text.indexOf(' ') + 1);
        return DisplayFormats.formatTime(start, zone).startsWith(date) ? text.substring(date.length()) : text;
    }

    private boolean hasGroups() {
        return !(metric.top() == null ? metric.by() : metric.top().per()).isEmpty();
    }

    private static String formatCell(JsonNode value) {
        String text = value.isMissingNode()
                ? ""
                : value.isString() ? value.asString() : EXACT_DECIMAL_MAPPER.writeValueAsString(value);
        return value.isNumber() ? text : DisplayFormats.abbreviate(text, MAX_CELL_CHARACTERS);
    }
}
