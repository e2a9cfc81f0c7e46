package io.eventd.cli.terminal;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.eventd.core.FatalException;
import java.io.BufferedOutputStream;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.OutputStream;

/** Writes results to standard output and messages to standard error, both in UTF-8. */
public final class Terminal {
    private static final OutputStream STDOUT =
            new BufferedOutputStream(new FileOutputStream(FileDescriptor.out), 1 << 16);

    private Terminal() {}

    /** The launcher script detects the terminal and sets this property. */
    public static boolean isStdoutTerminal() {
        return Boolean.getBoolean("eventd.terminal.out");
    }

    static boolean isStderrTerminal() {
        return Boolean.getBoolean("eventd.terminal.err");
    }

    /**
     * Writes a line to standard output. Any user data in it must be escaped with {@link
     * DisplayFormats#escapeControlCharacters}.
     */
    public static void printLine(String line) {
        printJson(line.getBytes(UTF_8));
    }

    public static void printJson(byte[] line) {
        try {
            // JSON escapes the ASCII control characters, but not the others that a terminal interprets.
            boolean raw = !isStdoutTerminal() || line.length == 0 || line[0] != '{';
            STDOUT.write(
                    raw
                            ? line
                            : DisplayFormats.escapeControlCharacters(new String(line, UTF_8))
                                    .getBytes(UTF_8));
            STDOUT.write('\n');
        } catch (IOException e) {
            throw translateWriteError(e);
        }
    }

    /** Writes and flushes text with trusted escape sequences, without a line break. */
    public static void writeControlSequence(String text) {
        try {
            STDOUT.write(text.getBytes(UTF_8));
            STDOUT.flush();
        } catch (IOException e) {
            throw translateWriteError(e);
        }
    }

    public static void flush() {
        try {
            STDOUT.flush();
        } catch (IOException e) {
            throw translateWriteError(e);
        }
    }

    /** Flushes standard output, and then writes {@code message} to standard error. */
    public static void printInfo(String message) {
        flush();
        printError(message);
    }

    /** Writes {@code message} to standard error, even if standard output is closed. */
    public static void printError(String message) {
        message.lines().map(DisplayFormats::escapeControlCharacters).forEach(System.err::println);
    }

    private static RuntimeException translateWriteError(IOException e) {
        return "Broken pipe".equals(e.getMessage())
                ? new BrokenPipeException()
                : new FatalException("Cannot write to standard output: " + e.getMessage() + ".", e);
    }

    /** The reader of standard output has closed it, as {@code head} does. This is not a failure. */
    public static final class BrokenPipeException extends RuntimeException {
        private static final long serialVersionUID = 1;
    }
}
