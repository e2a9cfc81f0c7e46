package io.eventd.cli.batch;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.eventd.cli.load.InputFiles;
import io.eventd.cli.load.LoadedFiles;
import io.eventd.core.config.Pipeline;
import io.eventd.core.journal.EventCounters;
import io.eventd.core.result.DeadLetter;
import io.eventd.core.result.MetricRecord;
import io.eventd.engine.InputMode;
import io.eventd.engine.local.LocalJob;
import io.eventd.engine.local.LocalPartition;
import io.eventd.engine.output.OutputRecord;
import io.eventd.engine.output.OutputTopic;
import io.eventd.formats.InputFormats;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Consumer;
import java.util.stream.IntStream;

/** Runs a {@link LocalJob} on files, and holds its output on the heap. */
final class LocalRunOutput implements RunOutput {
    /** The objects around the bytes of one output record. */
    private static final int RECORD_OVERHEAD_BYTES = 160;

    private final MemoryBudget budget;
    private final Map<String, List<ResultVersion>> versionsByMetric = new HashMap<>();
    private final List<DeadLetter> deadLetters = new ArrayList<>();
    private final LoadedFiles loadedFiles;
    private final EventCounters counters;

    /** @param windowStart 0 for all results of a metric without windows */
    @SuppressWarnings("ArrayRecordComponent") // Only compareKeys compares versions.
    private record ResultVersion(long windowStart, byte[] group, MetricRecord result) {
        ResultVersion(MetricRecord result) {
            this(
                    Objects.requireNonNullElse(result.windowStart(), 0L),
                    result.dimensionValue().getBytes(UTF_8),
                    result);
        }

        int compareKeys(ResultVersion other) {
            return windowStart == other.windowStart
                    ? Arrays.compareUnsigned(group, other.group)
                    : Long.compare(windowStart, other.windowStart);
        }
    }

    /** @throws MemoryBudget.ExceededException if the run needs more than {@code budget} */
    LocalRunOutput(Pipeline pipeline, InputFiles files, InputMode mode, Path tempDirectory, MemoryBudget budget)
            throws IOException {
        this.budget = budget;
        LocalJob job = new LocalJob(pipeline, mode, InputFormats::createDecoder, budget::reserve, this::addRecord);
        loadedFiles = LoadedFiles.load(pipeline, files, tempDirectory, (topic, partitionCount) -> {
            List<LocalPartition> partitions = IntStream.range(0, partitionCount)
                    .mapToObj(partition -> job.addPartition(topic, partition))
                    .toList();
            return (record, partition) ->
                    partitions.get(partition).processRecord(record.value(), record.layoutHeader());
        });
        counters = job.finish();
    }

    private void addRecord(OutputRecord record) {
        budget.reserve(RECORD_OVERHEAD_BYTES + record.value().length);
        if (record.topic() == OutputTopic.DEAD_LETTERS) {
            deadLetters.add(DeadLetter.parse(record.value()));
            return;
        }
        MetricRecord result = MetricRecord.parse(record.value());
        getVersions(result.metric()).add(new ResultVersion(result));
    }

    private List<ResultVersion> getVersions(String metricName) {
        return versionsByMetric.computeIfAbsent(metricName, _ -> new ArrayList<>());
    }

    @Override
    public LoadedFiles getLoadedFiles() {
        return loadedFiles;
    }

    @Override
    public EventCounters getCounters() {
        return counters;
    }

    @Override
    public void forEachResult(String metricName, Consumer<MetricRecord> action) {
        List<ResultVersion> versions = getVersions(metricName);
        // The sort is stable, and the versions of a result arrived in order.
        versions.sort(ResultVersion::compareKeys);
        for (int index = 0; index < versions.size(); index++) {
            ResultVersion version = versions.get(index);
            boolean isLastVersion = index + 1 == versions.size() || version.compareKeys(versions.get(index + 1)) != 0;
            if (isLastVersion && version.result.payload() != null) {
                action.accept(version.result);
            }
        }
    }

    @Override
    public void forEachDeadLetter(Consumer<DeadLetter> action) {
        deadLetters.forEach(action);
    }
}
