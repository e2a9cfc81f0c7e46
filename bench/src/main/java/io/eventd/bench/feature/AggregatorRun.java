package io.eventd.bench.feature;

import io.eventd.aggregator.launch.LocalAggregator;
import io.eventd.bench.environment.Measurements;
import io.eventd.bench.environment.ProcessResourceUsage;
import io.eventd.bench.environment.TemporaryPipeline;
import io.eventd.core.FatalException;
import io.eventd.core.journal.CheckpointProgress;
import io.eventd.engine.InputMode;
import io.eventd.kafka.JournalReader;
import java.lang.management.ManagementFactory;
import java.lang.management.MemoryPoolMXBean;
import java.lang.management.MemoryType;
import java.lang.management.MemoryUsage;
import java.util.function.Predicate;

/** Runs the aggregator in this JVM, and monitors its journal and its memory use. */
final class AggregatorRun implements AutoCloseable {
    private final JournalReader journal;
    private final LocalAggregator aggregator;
    private long peakHeapBytes;
    private long peakResidentBytes;

    AggregatorRun(TemporaryPipeline temporaryPipeline) {
        System.gc();
        journal = JournalReader.open(temporaryPipeline.clients(), temporaryPipeline.pipeline());
        aggregator = LocalAggregator.start(
                temporaryPipeline.pipeline(), temporaryPipeline.dataDirectory(), InputMode.STREAM);
    }

    static ProcessResourceUsage readResourceUsage() {
        return ProcessResourceUsage.of(ProcessHandle.current().pid());
    }

    /** Waits until the committed progress satisfies the condition. Fails if any event was rejected. */
    void waitForProgress(Predicate<CheckpointProgress> condition) {
        Measurements.waitUntil(() -> {
            aggregator.termination().getNow(null);
            peakResidentBytes = Math.max(peakResidentBytes, readResourceUsage().residentBytes());
            peakHeapBytes = Math.max(peakHeapBytes, measureRetainedHeapBytes());
            CheckpointProgress progress = journal.poll().getCommittedProgress();
            if (progress != null && progress.counters().deadLetters() > 0) {
                throw new FatalException("Events were rejected: " + progress.counters());
            }
            return progress != null && condition.test(progress);
        });
    }

    /** Excludes the eden space, which fills up regardless of what the job retains. */
    private static long measureRetainedHeapBytes() {
        return ManagementFactory.getMemoryPoolMXBeans().stream()
                .filter(pool ->
                        pool.getType() == MemoryType.HEAP && !pool.getName().contains("Eden"))
                .map(MemoryPoolMXBean::getUsage)
                .mapToLong(MemoryUsage::getUsed)
                .sum();
    }

    long peakHeapBytes() {
        return peakHeapBytes;
    }

    long peakResidentBytes() {
        return peakResidentBytes;
    }

    @Override
    public void close() {
        aggregator.close();
        journal.close();
    }
}
