package io.eventd.formats.protobuf;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.protobuf.DescriptorProtos.FileDescriptorProto;
import com.google.protobuf.Descriptors.DescriptorValidationException;
import com.google.protobuf.Descriptors.FileDescriptor;
import com.squareup.wire.schema.Location;
import com.squareup.wire.schema.internal.parser.ProtoFileElement;
import com.squareup.wire.schema.internal.parser.ProtoParser;
import io.eventd.formats.schema.InvalidSchemaException;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Parses a {@code .proto} file with the files that it imports. */
final class ProtoFiles {
    private static final Pattern EDITION = Pattern.compile("(?m)^\\s*edition\\s*=");
    private static final Pattern IMPLICIT_IMPORT =
            Pattern.compile("(google/protobuf|google/type|confluent)/[\\w/]+\\.proto");

    /** Marks the descriptors of built-in files. No import can have this prefix. */
    private static final String BUILT_IN_PREFIX = "\"built-in\" ";

    private final Map<String, String> textByName;
    private final Map<String, FileDescriptor> linkedFiles = new HashMap<>();
    private final Set<String> visitedNames = new HashSet<>();

    private ProtoFiles(Map<String, String> textByName) {
        this.textByName = textByName;
    }

    /**
     * @param imports the text of each file that is imported, directly or not, by its name in the import statement
     * @throws InvalidSchemaException if a file is invalid
     */
    static FileDescriptor parse(String name, String text, Map<String, String> imports) {
        return new ProtoFiles(imports).linkFile(name, text);
    }

    static boolean isBuiltIn(FileDescriptor file) {
        return file.getName().startsWith(BUILT_IN_PREFIX);
    }

    private FileDescriptor linkFile(String name, String text) {
        if (EDITION.matcher(text).find()) {
            throw new InvalidSchemaException(
                    name + ": Protobuf editions are not supported; use syntax = \"proto3\" or \"proto2\"");
        }
        try {
            ProtoFileElement file = ProtoParser.Companion.parse(Location.get(name), text);
            FileDescriptorProto.Builder proto = ProtoFileConverter.convertFile(name, file);
            List<FileDescriptor> dependencies = new ArrayList<>();
            for (List<String> importNames :
                    List.of(file.getImports(), file.getPublicImports(), file.getWeakImports())) {
                for (String importName : importNames) {
                    findImport(importName).ifPresent(dependency -> {
                        if (file.getPublicImports().contains(importName)) {
                            proto.addPublicDependency(dependencies.size());
                        }
                        proto.addDependency(dependency.getName());
                        dependencies.add(dependency);
                    });
                }
            }
            return FileDescriptor.buildFrom(proto.build(), dependencies.toArray(FileDescriptor[]::new));
        } catch (InvalidSchemaException e) {
            throw e;
        } catch (DescriptorValidationException | RuntimeException | StackOverflowError e) {
            throw new InvalidSchemaException(name, e);
        }
    }

    /** A missing import is no error by itself, because many only declare options. A missing type is one. */
    private Optional<FileDescriptor> findImport(String name) {
        if (visitedNames.add(name)) {
            String builtInText = readBuiltInText(name);
            String text = textByName.get(name);
            if (builtInText != null) {
                linkedFiles.put(name, linkFile(BUILT_IN_PREFIX + name, builtInText));
            } else if (text != null) {
                linkedFiles.put(name, linkFile(name, text));
            }
        }
        return Optional.ofNullable(linkedFiles.get(name));
    }

    /** Google's files are resources of protobuf-java and proto-google-common-protos. */
    private static @Nullable String readBuiltInText(String name) {
        if (!IMPLICIT_IMPORT.matcher(name).matches() || name.equals("google/protobuf/descriptor.proto")) {
            return null;
        }
        String resource = name.startsWith("google/") ? "/" + name : name;
        try (InputStream stream = ProtoFiles.class.getResourceAsStream(resource)) {
            return stream == null ? null : new String(stream.readAllBytes(), UTF_8);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
