package io.eventd.bench.baseline;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.eventd.bench.workload.DatasetProfile;
import java.math.BigDecimal;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JsonParser;
import tools.jackson.core.ObjectReadContext;
import tools.jackson.core.json.JsonFactory;

/** The event fields that the baselines read. They are public for Flink's POJO serializer. */
public final class Order {
    private static final JsonFactory JSON = new JsonFactory();
    private static final List<String> COLUMNS = List.of(DatasetProfile.CSV_COLUMNS.split(","));

    public @Nullable String type;
    public @Nullable String userId;
    public @Nullable String symbol;
    public @Nullable String channel;
    public @Nullable String status;
    public long cents;
    public long time;
    public long timestamp;

    /** Decodes only the named fields. */
    static Order parse(byte[] value, boolean csv, Set<String> fields) {
        Order order = new Order();
        if (csv) {
            order.readRow(new String(value, UTF_8).split(",", -1), fields);
        } else {
            order.readJson(value, fields);
        }
        return order;
    }

    private void readJson(byte[] json, Set<String> fields) {
        try (JsonParser parser = JSON.createParser(ObjectReadContext.empty(), json)) {
            parser.nextToken();
            for (String name = parser.nextName(); name != null; name = parser.nextName()) {
                parser.nextToken();
                if (name.equals("eventTime")) {
                    time = parser.getLongValue();
                } else if (fields.contains(name)) {
                    set(name, parser.getValueAsString());
                } else {
                    parser.skipChildren();
                }
            }
        }
    }

    private void readRow(String[] cells, Set<String> fields) {
        for (int column = 0; column < cells.length; column++) {
            if (fields.contains(COLUMNS.get(column))) {
                set(COLUMNS.get(column), cells[column]);
            }
        }
    }

    private void set(String field, String text) {
        switch (field) {
            case "type" -> type = text;
            case "userId" -> userId = text;
            case "symbol" -> symbol = text;
            case "channel" -> channel = text;
            case "status" -> status = text;
            case "amount" -> cents = new BigDecimal(text).movePointRight(2).longValueExact();
            case "eventTime" -> time = Long.parseLong(text);
            default -> throw new IllegalArgumentException("The baselines cannot read " + field);
        }
    }

    @Nullable
    String getGroupField(String field) {
        return switch (field) {
            case "userId" -> userId;
            case "symbol" -> symbol;
            case "channel" -> channel;
            case "status" -> status;
            default -> throw new IllegalArgumentException("The baselines cannot group by " + field);
        };
    }
}
