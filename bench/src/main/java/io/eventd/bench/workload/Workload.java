package io.eventd.bench.workload;

import io.eventd.cli.generate.DefaultPipeline;
import java.util.EnumSet;
import java.util.List;
import java.util.Locale;

/**
 * The jobs of the comparison benchmark. Those on Nexmark's events have {@link QueryFiles}. The baselines of the others
 * are derived from their metrics, which use only features that the baselines implement.
 */
@SuppressWarnings("ImmutableEnumChecker") // The lists are unmodifiable.
public enum Workload {
    DEFAULT("The default pipeline", DatasetProfile.PLAIN, readDefaultMetrics()),
    MANY_GROUPS(
            "A count and a sum per user in one window, with a user for every four events",
            DatasetProfile.PLAIN,
            "sales: {where: type = 'ORDER', by: userId, window: 1h, values: {orders: count(*), total: sum(amount)}}"),
    HOT_KEY(
            "The default pipeline, with 90% of the events on one user and one symbol",
            DatasetProfile.HOT_KEY, readDefaultMetrics()),
    SLIDING_TOP("The top ten symbols of an hour, sliding by 10 s", DatasetProfile.PLAIN, """
            busiest:
              where: type = 'ORDER'
              by: symbol
              window: {size: 1h, slide: 10s}
              values: {orders: count(*)}
              top: {n: 10, by: orders}"""),
    DISTINCT(
            "Exact distinct users per channel in five minutes",
            DatasetProfile.PLAIN,
            "buyers: {where: type = 'ORDER', by: channel, window: 5m, values: {users: count(distinct userId)}}"),
    SESSIONS(
            "A count and a sum per user's session, with a gap of 30 s",
            DatasetProfile.PLAIN,
            "visits: {where: type = 'ORDER', by: userId, window: {gap: 30s}, values: {orders: count(*), total: sum(amount)}}"),
    TWENTY_METRICS(
            "Twenty metrics: a count and a sum by five groupings in four windows",
            DatasetProfile.PLAIN,
            generateTwentyMetrics()),
    CORRECTIONS(
            "The default pipeline, with 5% of the events in windows that have closed",
            DatasetProfile.CORRECTIONS, readDefaultMetrics()),
    CSV("The default pipeline on CSV", DatasetProfile.CSV, readDefaultMetrics()),
    LARGE_EVENTS("The default pipeline on events of 2 KB", DatasetProfile.LARGE, readDefaultMetrics()),
    AVRO("The default pipeline on Avro", DatasetProfile.AVRO, readDefaultMetrics()),
    PROTOBUF("The default pipeline on Protobuf", DatasetProfile.PROTOBUF, readDefaultMetrics()),
    UNNEST(
            "Revenue per SKU, from orders with one to five items",
            List.of(DatasetProfile.LINE_ITEMS),
            List.of(new DerivedStream(
                    "lines",
                    "{unnest: {item: items}, fields: {sku: item.sku, amount: item.price * item.quantity}}",
                    """
                    SELECT `type`, eventTime, written, rowTime, sku, price * quantity AS amount
                    FROM `line-items` CROSS JOIN UNNEST(items) AS item (sku, price, quantity)""")),
            "revenue: {from: lines, where: type = 'ORDER', by: sku, window: 1m, values: {lines: count(*), revenue: sum(amount)}}"),
    LOOKUP(
            "Sales per province, which is looked up in a table with a row for each user",
            List.of(DatasetProfile.PLAIN, DatasetProfile.CUSTOMERS),
            RelationalStreams.LOOKUP,
            formatSalesMetric("located", "province")),
    JOIN(
            "Sales per channel of the payment that follows within a minute, or unpaid",
            List.of(DatasetProfile.PLAIN, DatasetProfile.PAYMENTS),
            RelationalStreams.JOIN,
            formatSalesMetric("settled", "outcome")),
    SEQUENCE(
            "Failed orders that follow a failed order of their account, against LAG",
            List.of(DatasetProfile.ACCOUNTS),
            RelationalStreams.SEQUENCE_WITH_LAG,
            formatSalesMetric("repeated", "channel")),
    SEQUENCE_PATTERN(
            "Failed orders that follow a failed order of their account, against MATCH_RECOGNIZE",
            List.of(DatasetProfile.ACCOUNTS),
            RelationalStreams.SEQUENCE_WITH_PATTERN,
            formatSalesMetric("repeated", "channel")),
    CHANGELOG(
            "A count and a sum per status, over a Debezium table with a row for each user",
            DatasetProfile.ORDER_CHANGELOG,
            "orders: {by: status, values: {orders: count(*), total: sum(amount)}}"),
    TRAILING(
            "Seven features of each card, over the last 10 minutes, hour and 24 hours",
            DatasetProfile.CARDS,
            CardFeatures.formatMetricYaml()),
    NEXMARK_Q4("The average winning price per category", DatasetProfile.BID, DatasetProfile.AUCTION),
    NEXMARK_Q5("The auction with the most bids in a sliding window", DatasetProfile.BID),
    NEXMARK_Q7("The highest bid per window", DatasetProfile.BID),
    NEXMARK_Q8("New persons who opened an auction in the same window", DatasetProfile.PERSON, DatasetProfile.AUCTION),
    NEXMARK_Q9("Each auction with its winning bid", DatasetProfile.BID, DatasetProfile.AUCTION),
    NEXMARK_Q11("Bids per bidder's session", DatasetProfile.BID),
    NEXMARK_Q15("Eight distinct counts per day, live", DatasetProfile.BID),
    NEXMARK_Q16("Eight distinct counts per channel and day, live", DatasetProfile.BID),
    NEXMARK_Q17("Counts and prices per auction and day, live", DatasetProfile.BID),
    NEXMARK_Q18("The last bid per bidder and auction", DatasetProfile.BID),
    NEXMARK_Q19("The ten highest bids per auction", DatasetProfile.BID),
    REGEXP("Bids per channel id, which a regular expression extracts from the URL", DatasetProfile.BID),
    DEDUPE("Bids per channel, deduplicated by a UUID", DatasetProfile.REDELIVERED_BID);

    public static final int USERS = 100_000;

    private static final int ACCOUNT_COUNT = 1_000_000;

    private final String description;
    private final List<DatasetProfile> profiles;
    private final List<DerivedStream> streams;
    private final String metrics;

    Workload(String description, DatasetProfile... nexmarkProfiles) {
        this(description, List.of(nexmarkProfiles), List.of(), "");
    }

    Workload(String description, DatasetProfile profile, String metrics) {
        this(description, List.of(profile), List.of(), metrics);
    }

    Workload(String description, List<DatasetProfile> profiles, List<DerivedStream> streams, String metrics) {
        this.description = description;
        this.profiles = profiles;
        this.streams = streams;
        this.metrics = metrics;
    }

    public List<DerivedStream> streams() {
        return streams;
    }

    public boolean hasQueryFiles() {
        return profiles.getFirst().isNexmark();
    }

    /**
     * The DataStream and Kafka Streams baselines read only orders, and implement no binary format, stream, table or
     * trailing window.
     */
    public boolean hasHandwrittenBaselines() {
        return !hasQueryFiles()
                && streams.isEmpty()
                && !EnumSet.of(AVRO, PROTOBUF, CHANGELOG, TRAILING).contains(this);
    }

    public String description() {
        return description;
    }

    /** The YAML under a pipeline's {@code metrics}, which is empty if the workload has query files. */
    public String metricsYaml() {
        return metrics;
    }

    public InputDataset createDataset(int events, int eventsPerMinute) {
        return createDataset(events, eventsPerMinute, USERS);
    }

    /** {@code keyCount} is the number of table rows or of cards. A workload with neither ignores it. */
    public InputDataset createDataset(int events, int eventsPerMinute, int keyCount) {
        if (hasQueryFiles()) {
            return new InputDataset(profiles, events, NexmarkGenerator.EVENTS_PER_MINUTE, 0);
        }
        if (this == TRAILING) {
            int rate = Math.ceilDiv(events, Math.toIntExact(CardPaymentGenerator.PERIOD.toMinutes()));
            return new InputDataset(profiles, events, rate, Math.clamp(events / 2, 1, keyCount));
        }
        int users = switch (this) {
            case MANY_GROUPS -> Math.max(1, events / 4);
            case SEQUENCE, SEQUENCE_PATTERN -> Math.clamp(events / 4, 1, ACCOUNT_COUNT);
            case LOOKUP, CHANGELOG -> keyCount;
            default -> USERS;
        };
        return new InputDataset(profiles, this == LARGE_EVENTS ? events / 10 : events, eventsPerMinute, users);
    }

    private static String formatSalesMetric(String stream, String by) {
        return "sales: {from: %s, by: %s, window: 1m, values: {orders: count(*), total: sum(amount)}}"
                .formatted(stream, by);
    }

    private static String readDefaultMetrics() {
        return DefaultPipeline.readYaml()
                        .split("\nmetrics:\n", 2)[1]
                        .stripTrailing()
                        .stripIndent() + "\n";
    }

    private static String generateTwentyMetrics() {
        StringBuilder yaml = new StringBuilder();
        int metricNumber = 0;
        for (String by : List.of("by: userId, ", "by: symbol, ", "by: channel, ", "by: status, ", "")) {
            for (String window : List.of("1m", "5m", "1h", "{size: 10m, slide: 5m}")) {
                yaml.append(
                        "sales-%d: {where: type = 'ORDER', %swindow: %s, values: {orders: count(*), total: sum(amount)}}\n"
                                .formatted(++metricNumber, by, window));
            }
        }
        return yaml.toString();
    }

    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT).replace('_', '-');
    }
}
