package io.eventd.cli;

import io.eventd.cli.terminal.Terminal;
import picocli.AutoComplete;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Spec;

@Command(
        name = "completion",
        description = {"Print the completion script for bash and zsh.", "Load it with: source <(eventd completion)"})
final class CompletionCommand implements Runnable {
    @Spec
    private CommandSpec spec;

    @Override
    public void run() {
        Terminal.printLine(AutoComplete.bash(spec.root().name(), spec.root().commandLine()));
    }
}
