package io.eventd.cli;

import io.eventd.cli.terminal.Terminal;
import io.eventd.core.pipelinefile.PipelineSchema;
import picocli.CommandLine.Command;

@Command(name = "schema", description = "Print the JSON Schema of the pipeline file, for editors.")
final class SchemaCommand implements Runnable {
    @Override
    public void run() {
        PipelineSchema.formatSchema().lines().forEach(Terminal::printLine);
    }
}
