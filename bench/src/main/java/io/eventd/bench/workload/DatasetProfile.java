package io.eventd.bench.workload;

import java.util.Locale;

/** How a topic's records differ from the generator's JSON events of twelve fields. */
public enum DatasetProfile {
    PLAIN,
    /** Nine in ten have the same user and symbol. */
    HOT_KEY,
    /** One in twenty belongs to the minute that closed last, and is not late for it. */
    CORRECTIONS,
    /** Rows of {@link #CSV_COLUMNS}. */
    CSV,
    AVRO,
    /** The amount is a double. */
    PROTOBUF,
    /** Each order has one to five items, with a SKU, a price and a quantity. */
    LINE_ITEMS,
    /** An array of items, which no metric reads, pads each event to 2 KB. */
    LARGE,
    /** Each event is nested at {@code message.order}. */
    NESTED,
    /** Each has an {@code accountId}. No two events of one account have the same time. */
    ACCOUNTS,
    /** Each has the {@code orderId} of a different, earlier event of {@link #PLAIN}. */
    PAYMENTS,
    /** Two days of events, which {@link CardPaymentGenerator} writes. */
    CARDS,
    /** A table with a province for each user, and versions by event time. */
    CUSTOMERS,
    /** A table of orders, as Debezium's envelopes without a schema. */
    ORDER_CHANGELOG,
    /** Nexmark's persons. The topics from here on are written by {@link NexmarkTopics}. */
    PERSON,
    AUCTION,
    BID,
    /** Nexmark's bids, with a UUID as the id. One in 50 is a copy of a bid of about the last second. */
    REDELIVERED_BID;

    public static final String CSV_COLUMNS =
            "id,type,version,source,eventTime,userId,amount,symbol,status,ip,channel,region,vip";

    public String fieldPrefix() {
        return this == NESTED ? "message.order." : "";
    }

    /** The name of the source that reads the topic, and of its table in Flink SQL. */
    public String sourceName() {
        return name().toLowerCase(Locale.ROOT).replace('_', '-');
    }

    public boolean isBinary() {
        return this == AVRO || this == PROTOBUF;
    }

    boolean isNexmark() {
        return compareTo(PERSON) >= 0;
    }

    boolean isTable() {
        return this == CUSTOMERS || this == ORDER_CHANGELOG;
    }

    /** The settings of that source other than its topic, as entries of a YAML flow mapping. */
    String formatYaml() {
        String outOfOrder =
                this == CARDS ? ", out-of-order: " + CardPaymentGenerator.OUT_OF_ORDER.toMillis() + "ms" : "";
        return this == ORDER_CHANGELOG
                ? formatRecordSettings()
                : "time: {field: %seventTime, unit: ms%s}, %s"
                        .formatted(fieldPrefix(), outOfOrder, formatRecordSettings());
    }

    private String formatRecordSettings() {
        return switch (this) {
            case PLAIN, HOT_KEY, CORRECTIONS, LINE_ITEMS, LARGE, NESTED, ACCOUNTS, PAYMENTS, CARDS -> "format: json";
            case CUSTOMERS -> "format: json, key: [userId]";
            case ORDER_CHANGELOG -> "format: json, key: [id], changelog: debezium";
            case CSV -> "format: csv, columns: [" + CSV_COLUMNS + "]";
            case AVRO -> "format: avro, schema: " + BinaryOrders.AVRO_SCHEMA_FILE;
            case PROTOBUF -> "format: protobuf, schema: " + BinaryOrders.PROTOBUF_SCHEMA_FILE + ", message: Order";
            case PERSON, AUCTION, BID, REDELIVERED_BID ->
                throw new IllegalStateException("A pipeline file declares the source of " + this + ".");
        };
    }
}
