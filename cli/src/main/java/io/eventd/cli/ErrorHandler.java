package io.eventd.cli;

import io.eventd.cli.terminal.Terminal;
import io.eventd.core.EventdException;
import io.eventd.core.NameSuggester;
import io.eventd.core.pipelinefile.PipelineFileException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.NoSuchFileException;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.CancellationException;
import org.apache.commons.lang3.exception.ExceptionUtils;
import org.apache.kafka.common.KafkaException;
import org.slf4j.LoggerFactory;
import picocli.CommandLine;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.UnmatchedArgumentException;

/** Converts an exception into an error message and an exit code. */
final class ErrorHandler {
    private static final int EXIT_FAILURE = 1;

    private ErrorHandler() {}

    static int reportUsageError(ParameterException error) {
        CommandLine command = error.getCommandLine();
        if (command.getParent() == null
                && command.getParseResult().originalArgs().isEmpty()) {
            command.usage(System.err);
            return ExitCode.USAGE;
        }
        Terminal.printError(
                error instanceof UnmatchedArgumentException unmatched
                        ? describeUnmatchedArgument(unmatched)
                        : String.valueOf(error.getMessage()));
        Terminal.printError("See `" + command.getCommandSpec().qualifiedName() + " --help`.");
        return ExitCode.USAGE;
    }

    private static String describeUnmatchedArgument(UnmatchedArgumentException error) {
        CommandLine command = error.getCommandLine();
        String argument = error.getUnmatched().getFirst();
        boolean isOption = error.isUnknownOption();
        if (!isOption && command.getParent() != null) {
            return "Unexpected argument: " + argument;
        }
        Set<String> names = isOption
                ? command.getCommandSpec().optionsMap().keySet()
                : command.getSubcommands().keySet();
        return "There is no " + (isOption ? "option " : "command ") + argument
                + NameSuggester.findClosestName(argument, names)
                        .map(name -> "; did you mean " + name + "?")
                        .orElse(".");
    }

    /** Returns {@code exitCode}, or the exit code of the step's failure if that is greater. */
    static int runFinalStep(Runnable finalStep, int exitCode) {
        try {
            finalStep.run();
            return exitCode;
        } catch (RuntimeException e) {
            return Math.max(exitCode, reportFailure(e));
        }
    }

    static int reportFailure(Throwable failure) {
        LoggerFactory.getLogger(ErrorHandler.class).debug("The command failed", failure);
        List<Throwable> chain = ExceptionUtils.getThrowableList(failure);
        for (Throwable cause : chain) {
            if (cause instanceof Terminal.BrokenPipeException) {
                return ExitCode.OK;
            }
            if (cause instanceof EventdException) {
                Terminal.printError(String.valueOf(cause.getMessage()));
                return cause instanceof PipelineFileException || cause instanceof UsageException
                        ? ExitCode.USAGE
                        : EXIT_FAILURE;
            }
        }
        switch (failure) {
            case UncheckedIOException unchecked ->
                Terminal.printError(describeIoFailure(Objects.requireNonNull(unchecked.getCause())));
            case IOException ioFailure -> Terminal.printError(describeIoFailure(ioFailure));
            case KafkaException _ ->
                Terminal.printError("Kafka failed: " + ExceptionUtils.getRootCauseMessage(failure));
            case CancellationException _ -> Terminal.printError("The command was interrupted.");
            default -> {
                Terminal.printError("eventd failed with an unexpected error. Please report this:");
                failure.printStackTrace(System.err);
            }
        }
        return EXIT_FAILURE;
    }

    private static String describeIoFailure(IOException ioFailure) {
        String reason = switch (ioFailure) {
            case NoSuchFileException _ -> ": no such file or directory";
            case AccessDeniedException _ -> ": permission denied";
            case FileAlreadyExistsException _ -> ": file already exists";
            default -> "";
        };
        return "Cannot read or write: " + ioFailure.getMessage() + reason + ".";
    }
}
