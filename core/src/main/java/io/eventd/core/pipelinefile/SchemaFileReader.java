package io.eventd.core.pipelinefile;

import io.eventd.core.config.SchemaSettings;
import java.io.IOException;
import java.nio.charset.CharacterCodingException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.Collections;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Reads the text of schema files, which the formats module parses. It throws an IllegalArgumentException on failure. */
final class SchemaFileReader {
    /** Applies to all schema files of a pipeline, with their imports. The journal stores their text. */
    static final int MAX_SCHEMA_BYTES = 1 << 20;

    private static final Pattern IMPORT =
            Pattern.compile("\\bimport\\s*+(?:(?:public|weak)\\s*+)?[\"']([^\"'\\n]++)[\"']");

    private final Map<String, String> textByName = new TreeMap<>();
    private long totalBytes;

    private SchemaFileReader() {}

    static SchemaSettings readAvro(Path file) {
        String name = String.valueOf(file.getFileName());
        return new SchemaSettings.Files(Map.of(name, new SchemaFileReader().readText(file, "the file")), name, null);
    }

    /** An import that is not found is left to the parser, which has the well-known types and reports the others. */
    static SchemaSettings readProtobuf(Path file, @Nullable String message) {
        SchemaFileReader reader = new SchemaFileReader();
        String mainName = String.valueOf(file.getFileName());
        Deque<String> pendingTexts = new ArrayDeque<>(List.of(reader.readText(file, "the file")));
        reader.textByName.put(mainName, pendingTexts.getFirst());
        while (!pendingTexts.isEmpty()) {
            Matcher imports = IMPORT.matcher(pendingTexts.removeFirst());
            while (imports.find()) {
                String name = imports.group(1);
                if (!reader.textByName.containsKey(name)) {
                    findImport(file, name).ifPresent(imported -> {
                        pendingTexts.addLast(reader.readText(imported, "the import " + name));
                        reader.textByName.put(name, pendingTexts.getLast());
                    });
                }
            }
        }
        return new SchemaSettings.Files(Collections.unmodifiableMap(reader.textByName), mainName, message);
    }

    /** Import names are relative to the root of a source tree, which is the main file's directory or an ancestor. */
    private static Optional<Path> findImport(Path mainFile, String name) {
        return Stream.iterate(mainFile.getParent(), Objects::nonNull, Path::getParent)
                .map(directory -> directory.resolve(name))
                .filter(path -> name.endsWith(".proto") && Files.isRegularFile(path))
                .findFirst();
    }

    private String readText(Path file, String description) {
        if (!Files.isRegularFile(file)) {
            throw new IllegalArgumentException("no such file; the path is relative to the pipeline file");
        }
        try {
            totalBytes += Files.size(file);
            if (totalBytes > MAX_SCHEMA_BYTES) {
                throw new IllegalArgumentException("the schema is over 1 MiB, with its imports");
            }
            return Files.readString(file).replaceFirst("^\\uFEFF", "");
        } catch (CharacterCodingException e) {
            throw new IllegalArgumentException(description + " is not UTF-8 text; expected an .avsc or .proto file", e);
        } catch (IOException e) {
            throw new IllegalArgumentException(description + " cannot be read; check its permissions", e);
        }
    }
}
