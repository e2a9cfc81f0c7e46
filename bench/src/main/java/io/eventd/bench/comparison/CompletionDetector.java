package io.eventd.bench.comparison;

import io.eventd.bench.environment.Measurements;
import io.eventd.bench.environment.ProcessResourceUsage;
import io.eventd.embedded.ChildProcess;
import io.eventd.kafka.TopicReader;
import io.eventd.kafka.TopicReader.EndOffsetMode;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.function.BiConsumer;
import java.util.function.Function;
import org.apache.kafka.common.TopicPartition;

/**
 * Finds the time at which a system committed its last result. While the system is busy, only the topic's committed
 * offsets and the process's resource usage are sampled. The results are read once it is idle, and the samples then give
 * the time.
 */
final class CompletionDetector {
    private static final long SAMPLE_INTERVAL_MILLIS = 50;
    private static final double IDLE_SECONDS_BEFORE_VERIFY = 2.5;

    /** Long, because a process that is starved of CPU looks idle. */
    private static final double IDLE_TIMEOUT_SECONDS = 120;

    private static final double MAX_IDLE_CORES = 0.6;

    private final TopicReader reader;
    private final List<TopicPartition> partitions;
    private final BiConsumer<NormalizedResults, byte[]> collector;
    private final List<Sample> samples = new ArrayList<>();
    private final NormalizedResults results = new NormalizedResults();
    private final Map<TopicPartition, Long> resultEndOffsets = new HashMap<>();
    private Map<TopicPartition, Long> readOffsets;

    private record Sample(double seconds, ProcessResourceUsage usage, Map<TopicPartition, Long> committed) {}

    CompletionDetector(TopicReader reader, String topic, BiConsumer<NormalizedResults, byte[]> collector) {
        this.collector = collector;
        this.reader = reader;
        this.partitions = reader.listPartitions(topic);
        this.readOffsets = reader.fetchEndOffsets(partitions, EndOffsetMode.LAST_STABLE_OFFSET);
    }

    NormalizedResults results() {
        return results;
    }

    /** The verifier returns a description of a mismatch in the results so far, or empty if they are complete. */
    RunResult waitForCompletion(
            ChildProcess process,
            long startNanos,
            Duration timeout,
            Function<NormalizedResults, Optional<String>> verifier)
            throws InterruptedException {
        Sample lastActive = takeSample(process, startNanos);
        Sample lastVerified = lastActive;
        while (process.isAlive()) {
            Thread.sleep(SAMPLE_INTERVAL_MILLIS);
            Sample now = takeSample(process, startNanos);
            if (!now.committed.equals(lastActive.committed) || isBusy(now)) {
                lastActive = now;
                if (now.seconds > timeout.toSeconds()) {
                    return new RunResult.TimedOut(timeout.toSeconds());
                }
            } else if (now.seconds - Math.max(lastActive.seconds, lastVerified.seconds) > IDLE_SECONDS_BEFORE_VERIFY) {
                lastVerified = now;
                readThrough(now.committed);
                Optional<String> mismatch = verifier.apply(results);
                if (mismatch.isEmpty()) {
                    return createFinishedResult();
                }
                if (now.seconds - lastActive.seconds > IDLE_TIMEOUT_SECONDS) {
                    return new RunResult.Failed(mismatch.get());
                }
            }
        }
        return new RunResult.Failed(
                "the process exited with status " + process.onExit().join());
    }

    private Sample takeSample(ChildProcess process, long startNanos) {
        Map<TopicPartition, Long> committed = reader.fetchEndOffsets(partitions, EndOffsetMode.LAST_STABLE_OFFSET);
        Sample sample =
                new Sample(Measurements.secondsSince(startNanos), ProcessResourceUsage.of(process.pid()), committed);
        samples.add(sample);
        return sample;
    }

    /** Averages CPU use over about one second, which smooths out the checkpoints of an idle job. */
    private boolean isBusy(Sample now) {
        Sample before = samples.get(Math.max(0, samples.size() - 1 - (int) (1000 / SAMPLE_INTERVAL_MILLIS)));
        return now.usage.cpuSeconds() - before.usage.cpuSeconds() > MAX_IDLE_CORES * (now.seconds - before.seconds);
    }

    private void readThrough(Map<TopicPartition, Long> committed) {
        reader.read(readOffsets, committed, record -> {
            if (record.value() != null) {
                collector.accept(results, record.value());
            }
            resultEndOffsets.put(new TopicPartition(record.topic(), record.partition()), record.offset() + 1);
        });
        readOffsets = committed;
    }

    private RunResult createFinishedResult() {
        Sample first = samples.stream()
                .filter(sample -> resultEndOffsets.entrySet().stream()
                        .allMatch(last -> sample.committed.getOrDefault(last.getKey(), 0L) >= last.getValue()))
                .findFirst()
                .orElseThrow();
        return new RunResult.Finished(
                first.seconds, first.usage.cpuSeconds(), first.usage.peakResidentBytes(), OptionalLong.empty());
    }
}
