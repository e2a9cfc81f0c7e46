package io.eventd.engine.output;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.eventd.core.bytes.ByteReader;
import io.eventd.core.bytes.ByteWriter;
import io.eventd.core.result.MetricRecordWriter;
import io.eventd.core.window.GlobalWindowAssigner;
import java.util.function.Consumer;
import tools.jackson.core.JsonGenerator;

/** Serializes one metric's results. All versions of a result have the Kafka key {@code metric:windowStart:group}. */
public final class ResultWriter {
    private final String metricName;
    private final OutputCollector output;
    private final MetricRecordWriter recordWriter;
    private final ByteWriter key = new ByteWriter();
    private byte[] keyPrefix = {};
    private OutputRecordType recordType = OutputRecordType.WINDOW_RESULT;

    public ResultWriter(String metricName, String dimension, int generation, OutputCollector output) {
        this.metricName = metricName;
        this.output = output;
        recordWriter = new MetricRecordWriter(metricName, dimension, generation);
    }

    /** Sets the window of the following results. The window of {@link GlobalWindowAssigner} means a running total. */
    public void setWindow(long start, long end, Firing firing) {
        if (start == GlobalWindowAssigner.WINDOW_START) {
            recordWriter.setWindow(null, null, firing.isClosed());
            recordType = OutputRecordType.TOTAL;
            keyPrefix = (metricName + ":total:").getBytes(UTF_8);
        } else {
            recordWriter.setWindow(start, end, firing.isClosed());
            recordType = firing.isCorrection() ? OutputRecordType.CORRECTION : OutputRecordType.WINDOW_RESULT;
            keyPrefix = (metricName + ":" + start + ":").getBytes(UTF_8);
        }
    }

    /** Sets a window that an earlier definition of the metric had, for the following retractions. */
    public void setObsoleteWindow(long start, long end, Firing firing) {
        setWindow(start, end, firing);
        if (recordType != OutputRecordType.TOTAL) {
            recordType = firing.isCorrection()
                    ? OutputRecordType.OBSOLETE_WINDOW_CORRECTION
                    : OutputRecordType.OBSOLETE_WINDOW_RETRACTION;
        }
    }

    /** Makes the following results those of a trailing window, as of {@code time}. */
    public void setTrailingTime(long time) {
        recordWriter.setWindow(null, time, false);
        recordType = OutputRecordType.TRAILING_RESULT;
        keyPrefix = (metricName + ":current:").getBytes(UTF_8);
    }

    public void writeResult(int keyGroup, ByteReader groupKey, long eventCount, Consumer<JsonGenerator> payloadWriter) {
        writeRecord(keyGroup, recordType, groupKey, eventCount, payloadWriter);
    }

    private void writeRecord(
            int keyGroup,
            OutputRecordType type,
            ByteReader groupKey,
            long eventCount,
            Consumer<JsonGenerator> payloadWriter) {
        key.clear().write(keyPrefix);
        key.write(groupKey.array(), groupKey.position(), groupKey.remaining());
        output.collectResult(keyGroup, type, key, recordWriter.write(groupKey, eventCount, payloadWriter));
    }

    /** Writes a version with a null payload, which deletes the result. */
    public void writeRetraction(int keyGroup, ByteReader groupKey, long eventCount) {
        OutputRecordType type =
                recordType == OutputRecordType.TRAILING_RESULT ? OutputRecordType.TRAILING_WITHDRAWAL : recordType;
        writeRecord(keyGroup, type, groupKey, eventCount, JsonGenerator::writeNull);
    }
}
