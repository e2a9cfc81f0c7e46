package io.eventd.core.pipelinefile;

import static org.assertj.core.api.Assertions.catchThrowableOfType;

import io.eventd.core.config.Pipeline;
import java.util.List;
import java.util.Map;

/** Parses the text of a pipeline file named {@code p.yaml}, with no environment variables. */
final class TestPipelines {
    private TestPipelines() {}

    static Pipeline parse(String yaml) {
        return PipelineFile.parse(yaml, "p.yaml", Map.of());
    }

    /** Returns the lines of the error message for {@code yaml}, which must be invalid. */
    static List<String> collectErrors(String yaml) {
        return catchThrowableOfType(PipelineFileException.class, () -> parse(yaml))
                .getMessage()
                .lines()
                .toList();
    }
}
