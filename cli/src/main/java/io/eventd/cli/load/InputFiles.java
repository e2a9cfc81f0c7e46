package io.eventd.cli.load;

import io.eventd.cli.terminal.ProgressIndicator;
import io.eventd.core.FatalException;
import io.eventd.core.config.Pipeline;
import io.eventd.core.metric.CompiledSource;
import io.eventd.core.plan.PipelinePlan;
import io.eventd.core.plan.SourceNode;
import io.eventd.formats.EventFile;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Open event files, each with its input topic. */
public final class InputFiles implements AutoCloseable {
    private final List<Input> inputs = new ArrayList<>();

    /** Inputs of the same source share one {@code source} instance, which is not thread-safe. */
    public record Input(EventFile file, String topic, CompiledSource source) {
        boolean isTable() {
            return source.config().table() != null;
        }
    }

    private InputFiles() {}

    /**
     * A file named after an input topic, such as {@code clicks.jsonl}, maps to that topic. Any other file maps to the
     * first topic if there is one source, and is an error otherwise.
     */
    public static InputFiles open(List<Path> paths, Pipeline pipeline) {
        return open(paths, pipeline, null);
    }

    /** Maps every file to {@code selectedTopic}, unless that is null. */
    public static InputFiles open(List<Path> paths, Pipeline pipeline, @Nullable String selectedTopic) {
        InputFiles files = new InputFiles();
        PipelinePlan plan = PipelinePlan.of(pipeline);
        Map<SourceNode, CompiledSource> compiledSources = new HashMap<>();
        try {
            for (Path path : paths) {
                String topic = selectedTopic == null ? selectTopic(path, plan) : selectedTopic;
                CompiledSource source =
                        compiledSources.computeIfAbsent(plan.getSource(topic), node -> CompiledSource.of(plan, node));
                files.inputs.add(new Input(EventFile.open(path, source), topic, source));
            }
        } catch (RuntimeException e) {
            files.close();
            throw e;
        }
        return files;
    }

    private static String selectTopic(Path file, PipelinePlan plan) {
        List<String> topics = plan.inputTopics();
        String name = file.getFileName() + ".";
        return topics.stream()
                .filter(topic -> name.startsWith(topic + "."))
                .max(Comparator.comparingInt(String::length))
                .or(() -> plan.sources().size() == 1 ? Optional.of(topics.getFirst()) : Optional.empty())
                .orElseThrow(() -> new FatalException((file.toString().equals("-") ? "Standard input" : file.toString())
                        + " is not named after an input topic, and the pipeline has several sources. Name each file after one of "
                        + String.join(", ", topics)
                        + ", as in " + topics.getFirst() + ".jsonl. `send` and `check` also take --topic."));
    }

    public List<Input> getInputs() {
        return inputs;
    }

    public List<String> listTopics() {
        return inputs.stream().map(Input::topic).distinct().toList();
    }

    /** Returns the total size before decompression, or -1 if that of a file is unknown. */
    public long getSizeBytes() {
        return inputs.stream().anyMatch(input -> input.file.getSizeBytes() < 0)
                ? ProgressIndicator.UNKNOWN_TOTAL
                : inputs.stream().mapToLong(input -> input.file.getSizeBytes()).sum();
    }

    public ProgressIndicator createProgressIndicator(String taskName) {
        return ProgressIndicator.ofBytes(taskName, getSizeBytes());
    }

    public long getBytesRead() {
        return inputs.stream().mapToLong(input -> input.file.getBytesRead()).sum();
    }

    @Override
    public void close() {
        inputs.forEach(input -> input.file.close());
    }
}
