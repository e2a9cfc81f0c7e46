package io.eventd.chaos.workload;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.eventd.chaos.workload.Workload.Message;
import io.eventd.core.config.Pipeline;
import io.eventd.core.config.SourceConfig;
import io.eventd.core.pipelinefile.PipelineFile;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SplittableRandom;
import org.apache.commons.io.IOUtils;
import org.apache.kafka.common.header.Header;
import org.apache.kafka.common.header.internals.RecordHeader;

/** The events of the built-in pipeline: those of {@link OrderWorkload}, with refunds, shipments, clicks and changes to customers between them. */
public final class MarketplaceWorkload implements Workload {
    public static final String FILE_NAME = "pipeline.yaml";

    /** The text that invalid events have in place of a number. */
    public static final String INVALID_NUMBER = "N/A";

    private static final int REFUND_PERCENT = 12;
    private static final int SHIPMENT_PERCENT = 8;
    private static final int CLICK_PERCENT = 8;
    private static final int CUSTOMER_PERCENT = 4;

    private final SplittableRandom random;
    private final OrderWorkload orders;
    private final BinaryEvents binaryEvents;
    private final CustomerChanges customers;
    private final ClickEvents clicks;
    private final SourceConfig refundSource;
    private final SourceConfig shipmentSource;
    private final Deque<Message> pendingMessages = new ArrayDeque<>();

    public MarketplaceWorkload(long seed, double eventsPerSecond) {
        List<SourceConfig> sources = parsePipeline().sources();
        double ordersPerSecond =
                eventsPerSecond * (100 - REFUND_PERCENT - SHIPMENT_PERCENT - CLICK_PERCENT - CUSTOMER_PERCENT) / 100;
        random = new SplittableRandom(seed).split();
        orders = new OrderWorkload(sources.subList(0, 1), seed, ordersPerSecond);
        binaryEvents = new BinaryEvents(random);
        refundSource = sources.get(1);
        shipmentSource = sources.get(2);
        customers = new CustomerChanges(sources.get(3).topics().getFirst(), random);
        clicks = new ClickEvents(sources.get(4).topics().getFirst(), random);
    }

    /** Returns a pipeline for these events that uses every kind of source, stream, window and setting. */
    public static String readPipelineYaml() {
        return readResource(FILE_NAME);
    }

    public static Pipeline parsePipeline() {
        return PipelineFile.parse(readPipelineYaml(), FILE_NAME, Map.of());
    }

    static String readResource(String name) {
        try {
            return IOUtils.toString(MarketplaceWorkload.class.getResource(name), UTF_8);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    @Override
    public Message next() {
        if (!pendingMessages.isEmpty()) {
            return pendingMessages.remove();
        }
        int percentile = random.nextInt(100);
        if (percentile < REFUND_PERCENT) {
            return createRefund();
        }
        if (percentile >= 100 - CUSTOMER_PERCENT - CLICK_PERCENT) {
            pendingMessages.addAll(
                    percentile >= 100 - CUSTOMER_PERCENT ? customers.generateChange() : clicks.generateClick());
            return pendingMessages.remove();
        }
        return percentile < REFUND_PERCENT + SHIPMENT_PERCENT
                ? createMessage(shipmentSource, binaryEvents.generateShipment(pickTime(shipmentSource)), List.of())
                : orders.next();
    }

    @Override
    public List<Message> generateSnapshot() {
        return customers.generateSnapshot();
    }

    @Override
    public Optional<Outliers> getOutliers() {
        return orders.getOutliers();
    }

    private Message createRefund() {
        long elapsedMillis = orders.computeStreamTime() - OrderWorkload.START_MILLIS;
        byte[] value = binaryEvents.generateRefund(pickTime(refundSource), elapsedMillis);
        List<Header> headers = random.nextInt(10) == 0
                ? List.of()
                : List.of(new RecordHeader("channel", (random.nextBoolean() ? "WEB" : "App").getBytes(UTF_8)));
        Message message = createMessage(refundSource, value, headers);
        // Within one partition the first duplicate is known, even if it is late.
        if (random.nextInt(50) == 0) {
            pendingMessages.add(new Message(message.topic(), null, message.value(), headers, true));
        }
        return message;
    }

    /** One event in twenty is delayed by more than the source's {@code out-of-order}, and many of those are late. */
    private long pickTime(SourceConfig source) {
        long maxDelayMillis = source.time().outOfOrderMillis();
        return orders.computeStreamTime()
                - random.nextLong(random.nextInt(20) == 0 ? 30 * maxDelayMillis : maxDelayMillis);
    }

    private Message createMessage(SourceConfig source, byte[] value, List<Header> headers) {
        return new Message(
                source.topics().getFirst(),
                null,
                random.nextInt(50) == 0 ? binaryEvents.corruptRecord(value) : value,
                headers,
                false);
    }
}
