package io.eventd.cli.regression;

import io.eventd.core.FatalException;
import io.eventd.core.config.Pipeline;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** A directory with a pipeline file, its input files and its expected results. */
public record TestDirectory(Path path) {
    public static final String PIPELINE_FILE_NAME = "pipeline.yaml";

    private static final String EXPECTED_FILE_NAME = "expected.jsonl";
    private static final List<String> INPUT_EXTENSIONS =
            List.of("jsonl", "ndjson", "json", "csv", "tsv", "avro", "pb", "binpb", "bin", "log");
    private static final Pattern INPUT_FILE_NAME =
            Pattern.compile("(?is)[^.].*\\.(" + String.join("|", INPUT_EXTENSIONS) + ")(\\.gz)?");

    /** Returns {@code root} and the directories below it that have a pipeline file, ordered by path. */
    public static List<TestDirectory> findAll(Path root) throws IOException {
        List<TestDirectory> directories = new ArrayList<>();
        TestDirectory directory = new TestDirectory(root);
        if (Files.exists(directory.getPipelineFile())) {
            directories.add(directory);
        }
        for (Path entry : directory.listEntries()) {
            if (Files.isDirectory(entry, LinkOption.NOFOLLOW_LINKS)
                    && !getName(entry).startsWith(".")) {
                directories.addAll(findAll(entry));
            }
        }
        return directories;
    }

    public Path getPipelineFile() {
        return path.resolve(PIPELINE_FILE_NAME);
    }

    public Path getExpectedFile() {
        return path.resolve(EXPECTED_FILE_NAME);
    }

    /** Returns the files with the extension of an input format, other than the expected results and the schemas. */
    public List<Path> listInputFiles(Pipeline pipeline) throws IOException {
        Set<String> excludedNames = new HashSet<>(Set.of(EXPECTED_FILE_NAME));
        pipeline.sources()
                .forEach(source -> excludedNames.addAll(source.getSchemaTexts().keySet()));
        List<Path> files = listEntries().stream()
                .filter(file -> INPUT_FILE_NAME.matcher(getName(file)).matches())
                .filter(file -> !excludedNames.contains(getName(file)) && !Files.isDirectory(file))
                .toList();
        if (files.isEmpty()) {
            throw new FatalException(path + " has no input file. Add one with one of the extensions "
                    + String.join(", ", INPUT_EXTENSIONS) + ".");
        }
        return files;
    }

    private List<Path> listEntries() throws IOException {
        try (Stream<Path> entries = Files.list(path)) {
            return entries.sorted().toList();
        }
    }

    private static String getName(Path entry) {
        return String.valueOf(entry.getFileName());
    }
}
