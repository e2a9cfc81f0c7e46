package io.eventd.bench.baseline;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.eventd.core.config.WindowSpec;
import java.nio.file.Path;
import java.time.Duration;
import java.util.stream.StreamSupport;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.api.common.functions.AggregateFunction;
import org.apache.flink.api.common.serialization.SerializationSchema;
import org.apache.flink.api.common.serialization.SimpleStringSchema;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.connector.base.DeliveryGuarantee;
import org.apache.flink.connector.kafka.sink.KafkaRecordSerializationSchema;
import org.apache.flink.connector.kafka.sink.KafkaSink;
import org.apache.flink.connector.kafka.sink.TransactionNamingStrategy;
import org.apache.flink.connector.kafka.source.KafkaSource;
import org.apache.flink.connector.kafka.source.reader.deserializer.KafkaRecordDeserializationSchema;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.datastream.WindowedStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.streaming.api.functions.windowing.WindowFunction;
import org.apache.flink.streaming.api.windowing.assigners.EventTimeSessionWindows;
import org.apache.flink.streaming.api.windowing.assigners.SlidingEventTimeWindows;
import org.apache.flink.streaming.api.windowing.assigners.TumblingEventTimeWindows;
import org.apache.flink.streaming.api.windowing.assigners.WindowAssigner;
import org.apache.flink.streaming.api.windowing.windows.TimeWindow;
import org.apache.flink.util.Collector;
import org.apache.kafka.clients.consumer.ConsumerRecord;

/** A plain Flink job: {@code keyBy().window().aggregate()} for each metric, over one source and into one sink. */
public final class DataStreamBaseline {
    private static final TypeInformation<BaselineAccumulator> ACCUMULATOR_TYPE = Types.POJO(BaselineAccumulator.class);

    private DataStreamBaseline() {}

    /** The arguments are the job's directory and the state backend. */
    public static void main(String[] arguments) throws Exception {
        Path directory = Path.of(arguments[0]);
        BaselineJobSpec job = BaselineJobSpec.read(directory);
        var flink = StreamExecutionEnvironment.getExecutionEnvironment(
                FlinkTuning.createConfiguration(job, directory, arguments[1]));
        KafkaSource<Order> source = KafkaSource.<Order>builder()
                .setProperties(job.consumer())
                .setTopics(job.topic())
                .setDeserializer(new OrderDeserializer(job.createOrderParser()))
                .build();
        var watermarks = WatermarkStrategy.<Order>forBoundedOutOfOrderness(Duration.ofMillis(job.outOfOrderMillis()))
                .withTimestampAssigner((order, timestamp) -> order.time);
        DataStream<Order> orders = flink.fromSource(source, watermarks, "events");
        job.queries().stream()
                .map(query -> buildResultStream(job, query, orders))
                .reduce((first, second) -> first.union(second))
                .orElseThrow()
                .sinkTo(createSink(job));
        flink.execute();
    }

    private static DataStream<String> buildResultStream(
            BaselineJobSpec job, BaselineQuery query, DataStream<Order> orders) {
        var groups = applyWindow(
                job,
                query.metric().window(),
                orders.filter(query::matches).map(query::toAccumulator, ACCUMULATOR_TYPE));
        if (query.metric().top() != null && query.metric().window() instanceof WindowSpec.Fixed fixed) {
            return groups.aggregate(new SumFunction(), attachGroupKey(), ACCUMULATOR_TYPE, ACCUMULATOR_TYPE)
                    .windowAll(TumblingEventTimeWindows.of(Duration.ofMillis(fixed.slideMillis())))
                    .apply(
                            (slide, windowGroups, out) -> out.collect(query.formatTopN(
                                    slide.getEnd() - fixed.sizeMillis(),
                                    slide.getEnd(),
                                    query.selectTopN(StreamSupport.stream(windowGroups.spliterator(), false)))),
                            Types.STRING);
        }
        if (query.countsUsers()) {
            var users = groups.aggregate(new SumFunction(), attachGroupKey(), ACCUMULATOR_TYPE, ACCUMULATOR_TYPE)
                    .map(user -> BaselineQuery.toUserAccumulator(user.group), ACCUMULATOR_TYPE);
            groups = applyWindow(job, query.metric().window(), users);
        }
        long windowEndOffsetMillis = query.windowEndOffsetMillis();
        WindowFunction<BaselineAccumulator, String, String, TimeWindow> formatResult =
                (group, window, accumulator, out) -> out.collect(query.formatResult(
                        window.getStart(),
                        window.getEnd() + windowEndOffsetMillis,
                        group,
                        accumulator.iterator().next()));
        return groups.aggregate(new SumFunction(), formatResult, ACCUMULATOR_TYPE, Types.STRING);
    }

    private static WindowFunction<BaselineAccumulator, BaselineAccumulator, String, TimeWindow> attachGroupKey() {
        return (group, window, accumulator, out) -> out.collect(BaselineAccumulator.of(group, 0, 0, 0)
                .add(accumulator.iterator().next()));
    }

    private static WindowedStream<BaselineAccumulator, String, TimeWindow> applyWindow(
            BaselineJobSpec job, WindowSpec window, DataStream<BaselineAccumulator> accumulators) {
        return accumulators
                .keyBy(accumulator -> accumulator.group, Types.STRING)
                .window(createAssigner(window))
                .allowedLateness(Duration.ofMillis(job.latenessMillis()));
    }

    private static WindowAssigner<Object, TimeWindow> createAssigner(WindowSpec window) {
        return switch (window) {
            case WindowSpec.Session session ->
                EventTimeSessionWindows.withGap(Duration.ofMillis(BaselineQuery.inclusiveGapMillis(session)));
            case WindowSpec.Fixed fixed
            when fixed.slideMillis() == fixed.sizeMillis() ->
                TumblingEventTimeWindows.of(Duration.ofMillis(fixed.sizeMillis()));
            case WindowSpec.Fixed fixed ->
                SlidingEventTimeWindows.of(
                        Duration.ofMillis(fixed.sizeMillis()), Duration.ofMillis(fixed.slideMillis()));
            case WindowSpec.Calendar _, WindowSpec.Total _, WindowSpec.Trailing _ ->
                throw BaselineQuery.createUnsupportedWindowError(window);
        };
    }

    private static KafkaSink<String> createSink(BaselineJobSpec job) {
        return KafkaSink.<String>builder()
                .setKafkaProducerConfig(job.producer())
                .setDeliveryGuarantee(DeliveryGuarantee.EXACTLY_ONCE)
                .setTransactionalIdPrefix(job.pipeline().name())
                .setTransactionNamingStrategy(TransactionNamingStrategy.POOLING)
                .setRecordSerializer(KafkaRecordSerializationSchema.<String>builder()
                        .setTopic(job.pipeline().metricsTopic())
                        .setKeySerializationSchema(new ResultKeySerializer())
                        .setValueSerializationSchema(new SimpleStringSchema())
                        .build())
                .build();
    }

    private record OrderDeserializer(BaselineJobSpec.OrderParser parser)
            implements KafkaRecordDeserializationSchema<Order> {
        @Override
        public void deserialize(ConsumerRecord<byte[], byte[]> record, Collector<Order> out) {
            Order order = parser.parse(record.value());
            order.timestamp = record.timestamp();
            out.collect(order);
        }

        @Override
        public TypeInformation<Order> getProducedType() {
            return Types.POJO(Order.class);
        }
    }

    private record ResultKeySerializer() implements SerializationSchema<String> {
        @Override
        public byte[] serialize(String result) {
            return BaselineQuery.extractKey(result).getBytes(UTF_8);
        }
    }

    private record SumFunction()
            implements AggregateFunction<BaselineAccumulator, BaselineAccumulator, BaselineAccumulator> {
        @Override
        public BaselineAccumulator createAccumulator() {
            return new BaselineAccumulator();
        }

        @Override
        public BaselineAccumulator add(BaselineAccumulator event, BaselineAccumulator sum) {
            return sum.add(event);
        }

        @Override
        public BaselineAccumulator getResult(BaselineAccumulator sum) {
            return sum;
        }

        @Override
        public BaselineAccumulator merge(BaselineAccumulator first, BaselineAccumulator second) {
            return first.add(second);
        }
    }
}
