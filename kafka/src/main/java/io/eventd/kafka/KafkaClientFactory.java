package io.eventd.kafka;

import io.eventd.core.FatalException;
import io.eventd.core.Limits;
import io.eventd.core.OutageLogger;
import io.eventd.core.Polling;
import io.eventd.core.RetriableException;
import io.eventd.core.Sleeps;
import io.eventd.core.Throwables;
import io.eventd.core.config.Pipeline;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.Properties;
import java.util.concurrent.CancellationException;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.KafkaFuture;
import org.apache.kafka.common.errors.BrokerNotAvailableException;
import org.apache.kafka.common.errors.InterruptException;
import org.apache.kafka.common.errors.SaslAuthenticationException;
import org.apache.kafka.common.errors.SslAuthenticationException;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;
import org.apache.kafka.common.serialization.ByteArraySerializer;
import org.apache.kafka.common.serialization.ByteBufferDeserializer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Creates Kafka clients for one pipeline. Properties have three layers, in increasing precedence: eventd's defaults,
 * the user's {@code kafka.properties}, and the settings that the guarantees require. They include no serializer, group
 * ID or transactional ID.
 */
public final class KafkaClientFactory {
    private static final Logger LOG = LoggerFactory.getLogger(KafkaClientFactory.class);
    private static final Duration PROBE_INTERVAL = Duration.ofSeconds(5);
    private static final Duration RESPONSE_POLL_INTERVAL = Duration.ofMillis(5);

    private final Pipeline pipeline;

    private KafkaClientFactory(Pipeline pipeline) {
        this.pipeline = pipeline;
    }

    public static KafkaClientFactory of(Pipeline pipeline) {
        return new KafkaClientFactory(pipeline);
    }

    public String bootstrapServers() {
        return pipeline.kafka().bootstrap();
    }

    public Properties createAdminProperties() {
        return mergeProperties(Map.of(), Map.of());
    }

    public Properties createConsumerProperties() {
        return mergeConsumerProperties(Map.of());
    }

    /** For the aggregator's input. Results wait for a checkpoint anyway, so larger fetches and polls add no latency. */
    public Properties createInputConsumerProperties() {
        return mergeConsumerProperties(Map.of(
                "fetch.min.bytes", Integer.toString(64 << 10), "fetch.max.wait.ms", "50", "max.poll.records", "2000"));
    }

    /** For the projector, whose batches never span two polls. */
    public Properties createResultConsumerProperties(int maxPollRecords) {
        return mergeConsumerProperties(Map.of("max.poll.records", Integer.toString(maxPollRecords)));
    }

    private Properties mergeConsumerProperties(Map<String, String> extraDefaults) {
        Map<String, String> defaults = new HashMap<>(Map.of(
                "max.poll.records", "500",
                "max.partition.fetch.bytes", Integer.toString(2 << 20),
                "fetch.max.bytes", Integer.toString(16 << 20),
                "fetch.max.wait.ms", "100",
                "receive.buffer.bytes", "-1"));
        defaults.putAll(extraDefaults);
        return mergeProperties(
                defaults,
                Map.of(
                        "isolation.level", "read_committed",
                        "enable.auto.commit", "false",
                        "auto.offset.reset", "none",
                        "allow.auto.create.topics", "false"));
    }

    public Properties createProducerProperties() {
        return mergeProducerProperties(5);
    }

    /** For a stream of events. No checkpoint flushes it, so it lingers longer. */
    public KafkaProducer<byte[], byte[]> createEventProducer() {
        return createProducer(mergeProducerProperties(20));
    }

    private Properties mergeProducerProperties(int lingerMillis) {
        int maxRecordBytes = Math.max(TopicAdmin.computeMaxRecordBytes(pipeline), 2 * Limits.MAX_EVENT_BYTES);
        return mergeProperties(
                Map.of(
                        "compression.type",
                        "lz4",
                        "batch.size",
                        Integer.toString(256 << 10),
                        "linger.ms",
                        Integer.toString(lingerMillis),
                        "send.buffer.bytes",
                        "-1"),
                Map.of(
                        "enable.idempotence", "true",
                        "acks", "all",
                        "partitioner.ignore.keys", "false",
                        "max.request.size", getPropertyAtLeast("max.request.size", maxRecordBytes),
                        "buffer.memory", getPropertyAtLeast("buffer.memory", 2L * maxRecordBytes)));
    }

    public Admin createAdmin() {
        return createClient(() -> Admin.create(createAdminProperties()));
    }

    public KafkaConsumer<byte[], byte[]> createConsumer() {
        return createConsumer(createConsumerProperties());
    }

    public KafkaConsumer<byte[], byte[]> createConsumer(Properties properties) {
        return createClient(
                () -> new KafkaConsumer<>(properties, new ByteArrayDeserializer(), new ByteArrayDeserializer()));
    }

    /** Values are views of the fetch buffer, which avoids a copy of the whole input. */
    public KafkaConsumer<byte[], ByteBuffer> createInputConsumer(String groupId) {
        Properties properties = createInputConsumerProperties();
        properties.put("group.id", groupId);
        return createClient(
                () -> new KafkaConsumer<>(properties, new ByteArrayDeserializer(), new ByteBufferDeserializer()));
    }

    public KafkaProducer<byte[], byte[]> createProducer() {
        return createProducer(createProducerProperties());
    }

    public KafkaProducer<byte[], byte[]> createProducer(Properties properties) {
        return createClient(
                () -> new KafkaProducer<>(properties, new ByteArraySerializer(), new ByteArraySerializer()));
    }

    /** Blocks until a broker responds, and logs a periodic warning. Throws if the thread is interrupted. */
    public void awaitBroker() {
        OutageLogger outage = new OutageLogger(LOG::warn, "Kafka at " + bootstrapServers() + " is reachable now.");
        while (!probeBroker(reason -> outage.recordFailure(describeUnreachable(reason) + " Waiting for it."))) {
            Sleeps.sleep(RESPONSE_POLL_INTERVAL);
        }
        outage.recordSuccess();
    }

    /**
     * Calls {@code operation} once a broker responds, and again after each {@link RetriableException}. Throws if the
     * thread is interrupted.
     */
    public <T> T retryDuringOutage(Supplier<T> operation) {
        OutageLogger outage = new OutageLogger(LOG::warn, "Kafka at " + bootstrapServers() + " responds again.");
        return outage.retryOperation(() -> {
            awaitBroker();
            return operation.get();
        });
    }

    /**
     * Waits for a slow broker, for at most the client's {@code default.api.timeout.ms}. If nothing listens on the
     * bootstrap addresses, it fails after {@link #PROBE_INTERVAL}.
     */
    public void requireBroker() {
        OutageLogger outage = new OutageLogger(LOG::warn, "Kafka at " + bootstrapServers() + " has responded.");
        boolean responded = probeBroker(reason -> {
            if (BootstrapPorts.areAllClosed(bootstrapServers())) {
                throw new RetriableException(describeUnreachable(reason)
                        + " Nothing listens there. Start it, or correct kafka.bootstrap in the pipeline file.");
            }
            outage.recordFailure("Kafka at " + bootstrapServers() + " has not responded yet. Waiting for it.");
        });
        if (!responded) {
            throw new RetriableException(describeUnreachable("no response within default.api.timeout.ms")
                    + " Check the broker's load and log, the network, and security.protocol in kafka.properties.");
        }
        outage.recordSuccess();
    }

    private String describeUnreachable(String reason) {
        return "Cannot reach Kafka at " + bootstrapServers() + " (" + reason + ").";
    }

    /**
     * Converts a client's exception into a {@link RetriableException} or {@link FatalException} with a message for the
     * user, or into a {@link CancellationException} after an interrupt. A fatal exception has no cause, since Kafka's
     * messages may quote credentials.
     *
     * @param action the failed operation, as a verb phrase such as "read a topic"
     */
    public RuntimeException translateException(String action, KafkaException failure) {
        String kafka = "Kafka at " + bootstrapServers();
        String reason = getRedactedMessage(failure);
        if (failure instanceof InterruptException && failure.getCause() instanceof InterruptedException interrupt) {
            return Sleeps.createCancellation(interrupt);
        }
        if (isUnresolvedHost(failure)) {
            return new RetriableException("Cannot reach " + kafka + " (the host name is unknown). Check that Kafka is"
                    + " running, and kafka.bootstrap.");
        }
        if (isRetriable(failure)) {
            return new RetriableException(
                    "The request to " + action + " on " + kafka + " did not complete in time (" + reason
                            + "). Check that Kafka is running, and kafka.bootstrap.",
                    failure);
        }
        if (failure instanceof SaslAuthenticationException) {
            return new FatalException(kafka + " rejected the credentials (" + reason
                    + "). Correct the user and password in kafka.properties.");
        }
        if (failure instanceof SslAuthenticationException) {
            return new FatalException("TLS with " + kafka + " failed (" + reason
                    + "). Check the ssl settings in kafka.properties, and the names in the broker's certificate.");
        }
        return new FatalException("Cannot " + action + " on " + kafka + ": " + reason
                + "\nCheck kafka.bootstrap and kafka.properties, and this client's permissions.");
    }

    /**
     * Sends one request, and returns false if no broker responded and a retry may succeed. Throws on any other error.
     *
     * @param delayListener receives the reason after each {@link #PROBE_INTERVAL} without a response, and at a timeout
     */
    private boolean probeBroker(Consumer<String> delayListener) {
        Admin admin;
        try {
            admin = Admin.create(createAdminProperties());
        } catch (KafkaException e) {
            if (isUnresolvedHost(e)) {
                Sleeps.sleep(PROBE_INTERVAL);
                delayListener.accept("the host name is unknown");
                return false;
            }
            throw translateException("set up a client", e);
        }
        try {
            KafkaFuture<?> response = admin.describeCluster().nodes();
            while (!Polling.waitUntil(PROBE_INTERVAL, RESPONSE_POLL_INTERVAL, response::isDone)) {
                delayListener.accept("no response in " + PROBE_INTERVAL.toSeconds() + " s");
            }
            KafkaFutures.await(response);
            return true;
        } catch (org.apache.kafka.common.errors.RetriableException e) {
            delayListener.accept("the request timed out");
            return false;
        } catch (KafkaException e) {
            throw translateException("connect", e);
        } finally {
            admin.close(Duration.ZERO);
        }
    }

    /** The clients often wrap the exception that has the type. */
    private static boolean isRetriable(@Nullable Throwable failure) {
        return failure != null
                && (failure instanceof org.apache.kafka.common.errors.RetriableException
                        || failure instanceof BrokerNotAvailableException
                        || isRetriable(failure.getCause()));
    }

    /** A container's host name resolves only while the container runs. Kafka has no exception type for this case. */
    private static boolean isUnresolvedHost(KafkaException failure) {
        return Throwables.getRootCauseMessage(failure).contains("No resolvable bootstrap urls");
    }

    private <T> T createClient(Supplier<T> constructor) {
        try {
            return constructor.get();
        } catch (KafkaException e) {
            throw translateException("set up a client", e);
        }
    }

    /** Returns the root cause's message, except for JAAS syntax errors, whose messages may quote the password. */
    private String getRedactedMessage(Throwable failure) {
        for (StackTraceElement frame : Throwables.getRootCause(failure).getStackTrace()) {
            if (frame.getClassName().endsWith(".JaasConfig")) {
                return "sasl.jaas.config is not a valid JAAS line";
            }
        }
        return Throwables.getRootCauseMessage(failure);
    }

    private String getPropertyAtLeast(String property, long minimum) {
        String configured =
                pipeline.kafka().properties().getOrDefault(property, "").strip();
        return configured.matches("\\d{1,18}") && Long.parseLong(configured) > minimum
                ? configured
                : Long.toString(minimum);
    }

    private Properties mergeProperties(Map<String, String> defaults, Map<String, String> required) {
        Properties properties = new Properties();
        properties.put("retry.backoff.ms", "20");
        properties.put("enable.metrics.push", "false");
        properties.putAll(defaults);
        properties.putAll(pipeline.kafka().properties());
        properties.remove("group.id");
        properties.remove("group.instance.id");
        properties.remove("transactional.id");
        properties.putAll(required);
        properties.put("bootstrap.servers", bootstrapServers());
        return properties;
    }
}
