package io.eventd.projector.delivery;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.eventd.core.Digests;
import io.eventd.core.RetriableException;
import io.eventd.core.result.MetricRecord;
import java.util.List;
import java.util.Objects;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JacksonException;

/** One record of a results topic, and the outcome of sending it. Any thread may set the outcome. */
public final class Delivery {
    private static final int ID_BYTES = 16;

    private final ConsumerRecord<byte[], byte[]> source;
    private final @Nullable MetricRecord result;
    private volatile boolean pending = true;
    private volatile @Nullable String rejection;
    private volatile @Nullable RetriableException failure;

    /** A record that is not a result is rejected at once. */
    public Delivery(ConsumerRecord<byte[], byte[]> source) {
        this.source = source;
        result = parseResult(source);
        if (result == null) {
            pending = false;
            rejection = "the record at " + formatPosition() + " is not a result";
        }
    }

    private static @Nullable MetricRecord parseResult(ConsumerRecord<byte[], byte[]> source) {
        if (source.value() == null) {
            return MetricRecord.parseTombstone(source.key(), source.timestamp());
        }
        try {
            MetricRecord parsed = MetricRecord.parse(source.value());
            return source.key() != null
                            && (parsed.payload() == null || parsed.payload().startsWith("{"))
                    ? parsed
                    : null;
        } catch (JacksonException | IndexOutOfBoundsException _) {
            return null;
        }
    }

    public ConsumerRecord<byte[], byte[]> getSource() {
        return source;
    }

    /** A tombstone is returned as a retraction. */
    public MetricRecord getResult() {
        return Objects.requireNonNull(result);
    }

    /** Returns the start of the window, the as-of time of a trailing result, or else the time of writing. */
    public long getTimeMillis() {
        MetricRecord record = getResult();
        if (record.windowStart() != null) {
            return record.windowStart();
        }
        return record.windowEnd() != null && record.payload() != null ? record.windowEnd() : source.timestamp();
    }

    /** Returns an id that all versions of the result share. A group can be longer than a server allows an id to be. */
    public String computeResultId() {
        return computeId(source.key());
    }

    /** Returns an id of this version. The timestamp tells apart the records of a topic that was recreated. */
    public String computeVersionId() {
        return computeId((formatPosition() + " at " + source.timestamp()).getBytes(UTF_8));
    }

    static String computeId(byte[] content) {
        return Digests.digestBytes(List.of(content), ID_BYTES);
    }

    public void complete() {
        pending = false;
    }

    /** Gives up on this record, because the server would refuse it again. */
    public void reject(String reason) {
        rejection =
                "it rejected the result of " + getResult().metric() + " at " + formatPosition() + " (" + reason + ")";
        pending = false;
    }

    /** Leaves this record pending, and lets other results pass it, because the failure may be specific to it. */
    public void defer(RetriableException cause) {
        failure = cause;
    }

    /** Returns the cause of a {@link #defer} since the last call. */
    @Nullable
    RetriableException takeFailure() {
        RetriableException cause = failure;
        failure = null;
        return cause;
    }

    public boolean isPending() {
        return pending;
    }

    @Nullable
    String getRejection() {
        return rejection;
    }

    private String formatPosition() {
        return source.topic() + ":" + source.partition() + ":" + source.offset();
    }
}
