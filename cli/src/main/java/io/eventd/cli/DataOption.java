package io.eventd.cli;

import io.eventd.cli.service.DataDirectory;
import io.eventd.core.config.Pipeline;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** A service's data directory. */
final class DataOption {
    @Option(names = "--data", paramLabel = "DIR", description = "The data directory. Default: ./eventd-data/<name>.")
    private @Nullable Path data;

    DataDirectory resolveDirectory(Pipeline pipeline) {
        return data == null ? DataDirectory.ofDefault(pipeline) : new DataDirectory(data);
    }
}
