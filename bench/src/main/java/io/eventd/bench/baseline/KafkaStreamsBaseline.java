package io.eventd.bench.baseline;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.eventd.core.config.WindowSpec;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.stream.Stream;
import org.apache.kafka.common.serialization.Serde;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.streams.KafkaStreams;
import org.apache.kafka.streams.KeyValue;
import org.apache.kafka.streams.StreamsBuilder;
import org.apache.kafka.streams.StreamsConfig;
import org.apache.kafka.streams.errors.StreamsUncaughtExceptionHandler.StreamThreadExceptionResponse;
import org.apache.kafka.streams.kstream.Consumed;
import org.apache.kafka.streams.kstream.Grouped;
import org.apache.kafka.streams.kstream.KGroupedStream;
import org.apache.kafka.streams.kstream.KStream;
import org.apache.kafka.streams.kstream.KTable;
import org.apache.kafka.streams.kstream.Materialized;
import org.apache.kafka.streams.kstream.Produced;
import org.apache.kafka.streams.kstream.SessionWindows;
import org.apache.kafka.streams.kstream.TimeWindows;
import org.apache.kafka.streams.kstream.Windowed;
import org.apache.kafka.streams.kstream.WindowedSerdes;

/**
 * Kafka Streams with {@code exactly_once_v2}. It has no watermarks, and on a backlog its tasks run minutes apart, so a
 * short grace period would drop events after the repartition. It therefore uses a long one, and emits updates at each
 * commit.
 */
public final class KafkaStreamsBaseline {
    private static final Duration GRACE = Duration.ofDays(1);
    private static final Serde<BaselineAccumulator> ACCUMULATOR_SERDE = Serdes.serdeFrom(
            (topic, accumulator) -> accumulator == null ? null : serialize(accumulator),
            (topic, bytes) -> bytes == null ? null : deserialize(bytes));
    private static final Serde<List<BaselineAccumulator>> TOP_N_SERDE = createTopNSerde();

    private KafkaStreamsBaseline() {}

    /** The argument is the job's directory. */
    public static void main(String[] arguments) throws Exception {
        Path directory = Path.of(arguments[0]);
        BaselineJobSpec job = BaselineJobSpec.read(directory);
        StreamsBuilder builder = new StreamsBuilder();
        BaselineJobSpec.OrderParser parser = job.createOrderParser();
        Serde<Order> orderSerde = Serdes.serdeFrom(
                (topic, order) -> {
                    throw new UnsupportedOperationException("Orders are only read.");
                },
                (topic, value) -> parser.parse(value));
        KStream<byte[], Order> orders = builder.stream(
                job.topic(), Consumed.with(Serdes.ByteArray(), orderSerde).withTimestampExtractor((record, latest) -> {
                    Order order = (Order) record.value();
                    order.timestamp = record.timestamp();
                    return order.time;
                }));
        // Metrics with the same grouping share a repartition topic.
        Map<String, KGroupedStream<String, BaselineAccumulator>> groupings = new HashMap<>();
        for (BaselineQuery query : job.queries()) {
            var groups = groupings.computeIfAbsent(
                    query.by() + "-" + query.requiresSymbol() + "-" + query.countsUsers(),
                    name -> orders.filter((key, order) -> query.matches(order))
                            .map((key, order) -> moveGroupToKey(query.toAccumulator(order)))
                            .groupByKey(Grouped.with(name, Serdes.String(), ACCUMULATOR_SERDE)));
            buildResultStream(query, groups)
                    .selectKey((key, result) -> BaselineQuery.extractKey(result))
                    .to(job.pipeline().metricsTopic(), Produced.with(Serdes.String(), Serdes.String()));
        }
        Properties settings = createSettings(job, directory);
        KafkaStreams streams = new KafkaStreams(builder.build(settings), settings);
        streams.setUncaughtExceptionHandler(failure -> StreamThreadExceptionResponse.SHUTDOWN_CLIENT);
        streams.start();
    }

    private static KStream<Windowed<String>, String> buildResultStream(
            BaselineQuery query, KGroupedStream<String, BaselineAccumulator> groups) {
        WindowSpec window = query.metric().window();
        return switch (window) {
            case WindowSpec.Session session -> aggregateSessions(query, groups, session);
            case WindowSpec.Fixed fixed -> aggregateFixedWindows(query, groups, fixed);
            case WindowSpec.Calendar _, WindowSpec.Total _, WindowSpec.Trailing _ ->
                throw BaselineQuery.createUnsupportedWindowError(window);
        };
    }

    private static KStream<Windowed<String>, String> aggregateSessions(
            BaselineQuery query, KGroupedStream<String, BaselineAccumulator> groups, WindowSpec.Session session) {
        Duration gap = Duration.ofMillis(BaselineQuery.inclusiveGapMillis(session));
        var sessions = groups.windowedBy(SessionWindows.ofInactivityGapAndGrace(gap, GRACE));
        return formatResults(query, sessions.reduce(KafkaStreamsBaseline::sum), session.gapMillis());
    }

    private static KStream<Windowed<String>, String> aggregateFixedWindows(
            BaselineQuery query, KGroupedStream<String, BaselineAccumulator> groups, WindowSpec.Fixed fixed) {
        var windows = TimeWindows.ofSizeAndGrace(Duration.ofMillis(fixed.sizeMillis()), GRACE)
                .advanceBy(Duration.ofMillis(fixed.slideMillis()));
        KTable<Windowed<String>, BaselineAccumulator> accumulators =
                groups.windowedBy(windows).reduce(KafkaStreamsBaseline::sum);
        Serde<Windowed<String>> windowed = WindowedSerdes.timeWindowedSerdeFrom(String.class, fixed.sizeMillis());
        if (query.metric().top() != null) {
            return accumulators
                    .toStream()
                    .map((key, accumulator) -> KeyValue.pair(
                            new Windowed<>("", key.window()),
                            BaselineAccumulator.of(key.key(), 0, 0, 0).add(accumulator)))
                    .groupByKey(Grouped.with(windowed, ACCUMULATOR_SERDE))
                    .aggregate(
                            List::of,
                            (key, accumulator, topEntries) -> updateTopN(query, topEntries, accumulator),
                            Materialized.with(windowed, TOP_N_SERDE))
                    .toStream()
                    .mapValues((key, topEntries) ->
                            query.formatTopN(key.window().start(), key.window().end(), topEntries));
        }
        if (query.countsUsers()) {
            accumulators = accumulators
                    .groupBy(
                            (key, accumulator) -> {
                                BaselineAccumulator user = BaselineQuery.toUserAccumulator(key.key());
                                return KeyValue.pair(new Windowed<>(user.group, key.window()), user);
                            },
                            Grouped.with(windowed, ACCUMULATOR_SERDE))
                    .reduce(
                            KafkaStreamsBaseline::sum,
                            (users, user) -> BaselineAccumulator.of("", users.count - user.count, 0, 0));
        }
        return formatResults(query, accumulators, 0);
    }

    /** Counts only increase, so a group that leaves the top N needs no state: its next update can reinsert it. */
    private static List<BaselineAccumulator> updateTopN(
            BaselineQuery query, List<BaselineAccumulator> topEntries, BaselineAccumulator updated) {
        return query.selectTopN(Stream.concat(
                topEntries.stream().filter(topEntry -> !topEntry.group.equals(updated.group)), Stream.of(updated)));
    }

    private static KStream<Windowed<String>, String> formatResults(
            BaselineQuery query,
            KTable<Windowed<String>, BaselineAccumulator> accumulators,
            long windowEndOffsetMillis) {
        return accumulators.toStream().mapValues((key, accumulator) -> {
            long start = key.window().start();
            long end = key.window().end() + windowEndOffsetMillis;
            return accumulator == null
                    ? query.formatRetraction(start, end, key.key())
                    : query.formatResult(start, end, key.key(), accumulator);
        });
    }

    private static KeyValue<String, BaselineAccumulator> moveGroupToKey(BaselineAccumulator accumulator) {
        String group = accumulator.group;
        accumulator.group = "";
        return KeyValue.pair(group, accumulator);
    }

    /** Modifies neither argument, because Streams may reuse either for another window or as the old value. */
    private static BaselineAccumulator sum(BaselineAccumulator first, BaselineAccumulator second) {
        return new BaselineAccumulator().add(first).add(second);
    }

    private static byte[] serialize(BaselineAccumulator accumulator) {
        byte[] group = accumulator.group.getBytes(UTF_8);
        ByteBuffer bytes = ByteBuffer.allocate(3 * Long.BYTES + group.length);
        return bytes.putLong(accumulator.count)
                .putLong(accumulator.cents)
                .putLong(accumulator.latencyMillis)
                .put(group)
                .array();
    }

    private static BaselineAccumulator deserialize(byte[] serialized) {
        ByteBuffer bytes = ByteBuffer.wrap(serialized);
        String group = new String(serialized, 3 * Long.BYTES, serialized.length - 3 * Long.BYTES, UTF_8);
        return BaselineAccumulator.of(group, bytes.getLong(), bytes.getLong(), bytes.getLong());
    }

    @SuppressWarnings("unchecked") // Kafka asks for the list's class, which has no type argument.
    private static Serde<List<BaselineAccumulator>> createTopNSerde() {
        return Serdes.ListSerde(ArrayList.class, ACCUMULATOR_SERDE);
    }

    private static Properties createSettings(BaselineJobSpec job, Path directory) {
        Properties settings = new Properties();
        job.consumer().forEach((name, value) -> settings.put(StreamsConfig.mainConsumerPrefix(name.toString()), value));
        job.producer().forEach((name, value) -> settings.put(StreamsConfig.producerPrefix(name.toString()), value));
        // Streams reads this setting only as a Boolean, and requires the same value for all its clients.
        settings.keySet().removeIf(name -> name.toString().endsWith(StreamsConfig.ENABLE_METRICS_PUSH_CONFIG));
        settings.put(StreamsConfig.ENABLE_METRICS_PUSH_CONFIG, false);
        settings.put(StreamsConfig.APPLICATION_ID_CONFIG, job.pipeline().name());
        settings.put(
                StreamsConfig.BOOTSTRAP_SERVERS_CONFIG, job.pipeline().kafka().bootstrap());
        settings.put(StreamsConfig.STATE_DIR_CONFIG, directory.resolve("state").toString());
        settings.put(StreamsConfig.PROCESSING_GUARANTEE_CONFIG, StreamsConfig.EXACTLY_ONCE_V2);
        settings.put(StreamsConfig.COMMIT_INTERVAL_MS_CONFIG, 1000);
        settings.put(StreamsConfig.NUM_STREAM_THREADS_CONFIG, job.parallelism());
        settings.put(StreamsConfig.STATESTORE_CACHE_MAX_BYTES_CONFIG, 512L << 20);
        settings.put(StreamsConfig.BUFFERED_RECORDS_PER_PARTITION_CONFIG, 10_000);
        settings.put(StreamsConfig.TOPOLOGY_OPTIMIZATION_CONFIG, StreamsConfig.OPTIMIZE);
        return settings;
    }
}
