package io.eventd.core.pipelinefile;

import io.eventd.core.FatalException;
import java.util.List;

/** Lists all validation errors of a pipeline file, one per line. */
public final class PipelineFileException extends FatalException {
    private static final long serialVersionUID = 1;

    PipelineFileException(List<String> errors) {
        super(String.join("\n", errors));
    }
}
