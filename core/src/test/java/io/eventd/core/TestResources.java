package io.eventd.core;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.eventd.core.config.Pipeline;
import io.eventd.core.pipelinefile.PipelineFile;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.Map;

/** Reads the resources that several test packages share. */
public final class TestResources {
    private TestResources() {}

    public static String readText(String name) {
        try (InputStream in = TestResources.class.getResourceAsStream(name)) {
            return new String(in.readAllBytes(), UTF_8);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Returns a pipeline that uses every source and metric setting, and every window type. */
    public static Pipeline readPipelineWithAllSettings() {
        return PipelineFile.parse(readText("all-settings.yaml"), "all-settings.yaml", Map.of());
    }

    /** Returns a pipeline with one running total, {@code m}, and these entries in its {@code source}. */
    public static Pipeline createPipeline(String sourceSettings) {
        return PipelineFile.parse(
                "{name: a, source: {" + sourceSettings + "}, metrics: {m: {values: {n: count(*)}}}}",
                "p.yaml",
                Map.of());
    }
}
