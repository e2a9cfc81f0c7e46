package io.eventd.engine.outbox;

import io.eventd.core.bytes.ByteReader;
import io.eventd.core.bytes.ByteWriter;
import io.eventd.core.journal.DefinitionEpoch;
import io.eventd.core.journal.MetricVersion;
import io.eventd.core.result.MetricRecord;
import io.eventd.core.window.GlobalWindowAssigner;
import io.eventd.engine.output.Firing;
import io.eventd.engine.output.OutputCollector;
import io.eventd.engine.output.ResultWriter;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;

/**
 * Retracts the published results that a {@link LeftoverResultStore} yields. Each retraction is the least version of its
 * generation, so that each result of that generation can follow it.
 */
final class RetractionWriter implements LeftoverResultStore.LeftoverConsumer {
    /** Stands for the window start of a trailing result. */
    private static final long TRAILING_START = Long.MIN_VALUE;

    private final Map<String, Integer> windowGenerationByMetric = new HashMap<>();
    private final Map<WriterKey, ResultWriter> writers = new HashMap<>();
    private final Firing closedFiring;
    private final OutputCollector output;

    private record WriterKey(String metricName, String dimension, int generation) {}

    /** @param closedFiring applies to the retractions of closed results */
    RetractionWriter(DefinitionEpoch epoch, Firing closedFiring, OutputCollector output) {
        this.closedFiring = closedFiring;
        this.output = output;
        for (MetricVersion version : epoch.metricVersions()) {
            windowGenerationByMetric.put(version.metric().name(), version.windowGeneration());
        }
    }

    /** Returns the entry that makes {@code generation} retract {@code result}. */
    static byte[] encodeEntry(MetricRecord result, int generation) {
        ByteWriter entry = new ByteWriter();
        entry.writeString(result.dimension());
        entry.writeUnsigned(generation);
        entry.writeUnsigned(result.generation());
        entry.writeSigned(Objects.requireNonNullElse(
                result.windowStart(), result.isTrailing() ? TRAILING_START : GlobalWindowAssigner.WINDOW_START));
        entry.writeSigned(Objects.requireNonNullElse(result.windowEnd(), 0L));
        entry.writeBoolean(result.closed());
        return entry.toByteArray();
    }

    @Override
    public void accept(int keyGroup, byte[] resultKey, ByteReader entry) {
        String metricName = ResultKey.readMetricName(resultKey);
        ResultWriter writer = writers.computeIfAbsent(
                new WriterKey(metricName, entry.readString(), entry.readSize()),
                key -> new ResultWriter(key.metricName(), key.dimension(), key.generation(), output));
        int resultGeneration = entry.readSize();
        long start = entry.readSigned();
        long end = entry.readSigned();
        Firing firing = entry.readBoolean() ? closedFiring : Firing.EARLY;
        if (start == TRAILING_START) {
            writer.setTrailingTime(0);
        } else if (resultGeneration < windowGenerationByMetric.getOrDefault(metricName, 0)) {
            writer.setObsoleteWindow(start, end, firing);
        } else {
            writer.setWindow(start, end, firing);
        }
        writer.writeRetraction(keyGroup, ResultKey.viewGroup(resultKey), 0);
    }
}
