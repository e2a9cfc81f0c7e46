package io.eventd.cli.load;

import io.eventd.cli.load.InputFiles.Input;
import io.eventd.cli.terminal.ProgressIndicator;
import io.eventd.core.config.Pipeline;
import io.eventd.core.metric.CompiledSource;
import io.eventd.core.plan.PipelinePlan;
import io.eventd.formats.MissingFieldDetector;
import io.eventd.formats.MissingFieldReport;
import io.eventd.formats.spi.FileRecord;
import java.io.IOException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.ObjIntConsumer;
import org.apache.kafka.common.TopicPartition;

/** Loads files into new topics, one partition per file, and maps records back to their lines. */
public final class LoadedFiles {
    private static final int PROGRESS_UPDATE_MASK = 0xFFF;

    private final Map<TopicPartition, SourceFile> sourceFiles = new HashMap<>();
    private final Map<CompiledSource, MissingFieldDetector> missingFieldDetectors = new LinkedHashMap<>();
    private final Pipeline pipeline;
    private long recordCount;

    private record SourceFile(String name, LineIndex lineIndex) {}

    private LoadedFiles(Pipeline pipeline) {
        this.pipeline = pipeline;
    }

    /** Where the records are loaded. */
    public interface TopicFactory {
        /** Returns the receiver of the topic's records, each with its partition. */
        ObjIntConsumer<FileRecord> createTopic(String topic, int partitionCount);
    }

    public static LoadedFiles load(Pipeline pipeline, InputFiles files, Path tempDirectory, TopicFactory topicFactory)
            throws IOException {
        LoadedFiles loaded = new LoadedFiles(pipeline);
        try (ProgressIndicator progress = files.createProgressIndicator("Reading")) {
            for (String topic : PipelinePlan.of(pipeline).inputTopics()) {
                List<Input> inputs = files.getInputs().stream()
                        .filter(input -> input.topic().equals(topic))
                        .toList();
                ObjIntConsumer<FileRecord> writer = topicFactory.createTopic(topic, Math.max(1, inputs.size()));
                for (int partition = 0; partition < inputs.size(); partition++) {
                    loaded.loadFile(
                            inputs.get(partition),
                            partition,
                            writer,
                            tempDirectory,
                            () -> progress.setProgress(files.getBytesRead()));
                }
            }
        }
        return loaded;
    }

    private void loadFile(
            Input input, int partition, ObjIntConsumer<FileRecord> writer, Path tempDirectory, Runnable onProgress)
            throws IOException {
        MissingFieldDetector missingFieldDetector =
                missingFieldDetectors.computeIfAbsent(input.source(), MissingFieldDetector::of);
        try (LineIndex lineIndex = new LineIndex(tempDirectory)) {
            sourceFiles.put(
                    new TopicPartition(input.topic(), partition),
                    new SourceFile(input.file().getName(), lineIndex));
            for (FileRecord record = input.file().readRecord();
                    record != null;
                    record = input.file().readRecord()) {
                writer.accept(record, partition);
                missingFieldDetector.addRecord(record.value(), record.layoutHeader());
                lineIndex.appendLineNumber(record.lineNumber());
                if ((++recordCount & PROGRESS_UPDATE_MASK) == 0) {
                    onProgress.run();
                }
            }
        }
    }

    public List<String> listTopics() {
        return sourceFiles.keySet().stream()
                .map(TopicPartition::topic)
                .distinct()
                .toList();
    }

    public long getRecordCount() {
        return recordCount;
    }

    public List<MissingFieldDetector.MissingField> findMissingFields() {
        MissingFieldReport report = new MissingFieldReport(pipeline);
        missingFieldDetectors.forEach(
                (source, detector) -> report.addFields(source.config(), detector.findMissingFields()));
        return report.listUnexpectedFields();
    }

    /** Returns the {@code file:line} location of a record. */
    public String formatLocation(String topic, int partition, long offset) {
        SourceFile sourceFile = sourceFiles.get(new TopicPartition(topic, partition));
        return sourceFile == null ? topic : sourceFile.name + ":" + sourceFile.lineIndex.readLineNumber(offset);
    }
}
