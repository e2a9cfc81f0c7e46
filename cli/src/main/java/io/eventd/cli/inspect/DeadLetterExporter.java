package io.eventd.cli.inspect;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.eventd.cli.terminal.DisplayFormats;
import io.eventd.core.FatalException;
import io.eventd.core.config.Pipeline;
import io.eventd.core.plan.PipelinePlan;
import io.eventd.core.plan.SourceNode;
import io.eventd.core.result.DeadLetter;
import io.eventd.formats.InputFormats;
import io.eventd.formats.spi.FileLayout;
import io.eventd.formats.spi.InputFormat;
import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.apache.commons.io.IOUtils;

/**
 * Writes the original events of dead letters to files that {@code run} and {@code check} can read. Records with different
 * layouts, such as CSV rows with different columns, go to separate files, each with its own header.
 */
public final class DeadLetterExporter implements AutoCloseable {
    private static final int MAX_FILES = 100;

    private final PipelinePlan plan;
    private final Path firstFile;
    private final Map<FileKey, OutputFile> outputFiles = new LinkedHashMap<>();

    /** An event has several dead letters if a rollback or a backfill has read it again. */
    private final Set<String> visitedKeys = new HashSet<>();

    private long writtenCount;
    private long truncatedCount;
    private long rowCount;

    /** With several sources, {@code prefix} is the topic and a dot, by which {@code send} selects the source. */
    private record FileKey(String prefix, FileLayout layout) {}

    private record OutputFile(Path path, OutputStream out) {}

    public DeadLetterExporter(Pipeline pipeline, Path file) {
        this.plan = PipelinePlan.of(pipeline);
        this.firstFile = file;
    }

    public void writeDeadLetter(DeadLetter deadLetter) {
        if (deadLetter.stream() != null) {
            rowCount++;
            return;
        }
        if (!visitedKeys.add(DeadLetter.formatKey(
                deadLetter.topic(), deadLetter.partition(), deadLetter.offset(), deadLetter.eventIndex()))) {
            return;
        }
        if (deadLetter.truncated()) {
            truncatedCount++;
            return;
        }
        InputFormat format = findFormat(deadLetter.topic());
        String layoutHeader = deadLetter.layout();
        FileLayout layout = format.getExportLayout(layoutHeader == null ? null : layoutHeader.getBytes(UTF_8));
        try {
            getOutputStream(new FileKey(plan.sources().size() == 1 ? "" : deadLetter.topic() + ".", layout))
                    .write(format.encodeExportRecord(deadLetter.toEvent()));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        writtenCount++;
    }

    public List<String> formatSummary() {
        List<String> lines = new ArrayList<>();
        String files = outputFiles.values().stream()
                .map(outputFile -> outputFile.path.toString())
                .collect(Collectors.joining(", "));
        lines.add("Wrote " + DisplayFormats.formatCount(writtenCount, "event") + " to "
                + (files.isEmpty() ? firstFile : files));
        if (rowCount > 0) {
            lines.add(
                    "Omitted " + DisplayFormats.formatCount(rowCount, "row")
                            + " of streams or tables, whose dead letters lack the original event; --json prints the input offsets.");
        }
        if (truncatedCount > 0) {
            lines.add("Omitted " + DisplayFormats.formatCount(truncatedCount, "event")
                    + " whose dead letter is truncated; --json prints the input offsets.");
        }
        if (writtenCount > 0) {
            lines.add("To have them counted, correct the output of --json and pass it to `eventd replay`. Events that"
                    + " are sent again may be late, or be counted twice.");
        }
        return lines;
    }

    /** A dead letter may come from a topic that the pipeline no longer reads. */
    private InputFormat findFormat(String topic) {
        SourceNode source = plan.inputTopics().contains(topic)
                ? plan.getSource(topic)
                : plan.sources().getFirst();
        return InputFormats.of(source.config().format());
    }

    private OutputStream getOutputStream(FileKey key) throws IOException {
        OutputFile outputFile = outputFiles.get(key);
        if (outputFile == null) {
            if (outputFiles.size() == MAX_FILES) {
                throw new FatalException(
                        "The dead letters have more than " + MAX_FILES + " sets of columns. Use --json.");
            }
            // Only the file that the user specified may be overwritten.
            long siblingCount = outputFiles.keySet().stream()
                    .filter(other -> other.prefix().equals(key.prefix()))
                    .count();
            Path path = firstFile.resolveSibling(
                    key.prefix() + (siblingCount == 0 ? "" : (siblingCount + 1) + "-") + firstFile.getFileName());
            OutputStream file = path.equals(firstFile)
                    ? Files.newOutputStream(path)
                    : Files.newOutputStream(path, StandardOpenOption.CREATE_NEW);
            outputFile = new OutputFile(path, new BufferedOutputStream(file));
            outputFiles.put(key, outputFile);
            outputFile.out.write(key.layout().encodeFileHeader());
        }
        return outputFile.out;
    }

    @Override
    public void close() throws IOException {
        if (outputFiles.isEmpty()) {
            Files.write(firstFile, new byte[0]);
        }
        IOUtils.close(outputFiles.values().stream().map(OutputFile::out).toArray(OutputStream[]::new));
    }
}
