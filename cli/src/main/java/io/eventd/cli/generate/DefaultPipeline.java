package io.eventd.cli.generate;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;

/** The file {@code examples/eventd.yaml}, which the build copies into this package as a resource. */
public final class DefaultPipeline {
    public static final String FILE_NAME = "eventd.yaml";

    private DefaultPipeline() {}

    public static String readYaml() {
        try (InputStream in = requireNonNull(DefaultPipeline.class.getResourceAsStream(FILE_NAME))) {
            return new String(in.readAllBytes(), UTF_8);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
