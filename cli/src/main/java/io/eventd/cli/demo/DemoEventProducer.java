package io.eventd.cli.demo;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.eventd.cli.generate.EventRateScheduler;
import io.eventd.cli.generate.OrderGenerator;
import io.eventd.cli.load.TopicWriter;
import io.eventd.core.config.Pipeline;
import java.time.Duration;
import java.util.List;
import java.util.Map;

/** Produces the table of assets, some minutes of historical orders, and then live orders at a constant rate. */
public final class DemoEventProducer {
    private static final int EVENTS_PER_SECOND = 50;
    private static final Duration HISTORY = Duration.ofMinutes(10);
    private static final int USER_COUNT = 200;
    private static final int SYMBOL_COUNT = 10;
    private static final long OUT_OF_ORDER_MILLIS = 400;
    private static final Map<String, List<String>> SYMBOLS_BY_CATEGORY = Map.of(
            "currency", List.of("BTC", "XRP", "LTC"),
            "platform", List.of("ETH", "SOL", "ADA", "AVAX"),
            "infrastructure", List.of("DOT", "LINK", "ATOM"));

    private DemoEventProducer() {}

    /** Call it before the pipeline starts, because only the rows that a table has by then apply to historical orders. */
    public static void produceAssets(Pipeline pipeline) {
        try (TopicWriter writer = new TopicWriter(pipeline)) {
            SYMBOLS_BY_CATEGORY.forEach((category, symbols) -> symbols.forEach(symbol -> writer.writeGeneratedEvent(
                    DemoPipeline.ASSETS_TOPIC,
                    null,
                    "{\"symbol\":\"%s\",\"category\":\"%s\"}"
                            .formatted(symbol, category)
                            .getBytes(UTF_8))));
            writer.flush();
        }
    }

    /** Returns when the calling thread is interrupted. */
    public static void produceEvents(Pipeline pipeline) {
        OrderGenerator generator = createGenerator(USER_COUNT);
        try (TopicWriter writer = new TopicWriter(pipeline)) {
            writeHistory(writer, generator, HISTORY.toSeconds() * EVENTS_PER_SECOND);
            EventRateScheduler.forWallClock(Long.MAX_VALUE, EVENTS_PER_SECOND)
                    .emitEvents(
                            time -> writer.writeGeneratedEvent(
                                    DemoPipeline.ORDERS_TOPIC, null, generator.generateEvent(time)),
                            () -> {});
        }
    }

    /** Produces only historical orders. */
    public static void produceHistory(Pipeline pipeline, long eventCount, int userCount) {
        try (TopicWriter writer = new TopicWriter(pipeline)) {
            writeHistory(writer, createGenerator(userCount), eventCount);
            writer.flush();
        }
    }

    private static OrderGenerator createGenerator(int userCount) {
        return new OrderGenerator(1, userCount, SYMBOL_COUNT, OUT_OF_ORDER_MILLIS);
    }

    /** The records get their event time as the Kafka timestamp. Otherwise their latency would be minutes. */
    private static void writeHistory(TopicWriter writer, OrderGenerator generator, long eventCount) {
        long start = System.currentTimeMillis() - HISTORY.toMillis();
        EventRateScheduler.forTimeRange(eventCount, EventRateScheduler.UNLIMITED_RATE, start, HISTORY.toMillis())
                .emitEvents(
                        time -> writer.writeGeneratedEvent(
                                DemoPipeline.ORDERS_TOPIC, time, generator.generateEvent(time)),
                        () -> {});
    }
}
