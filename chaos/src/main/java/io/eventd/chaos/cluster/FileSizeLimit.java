package io.eventd.chaos.cluster;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.eventd.core.FatalException;
import io.eventd.embedded.ChildProcess;
import io.eventd.embedded.ExecutableLocator;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;

/**
 * A lowered {@code RLIMIT_FSIZE} of a running process. A write beyond that file position fails with {@code EFBIG}, also
 * for root, and the JVM ignores the accompanying {@code SIGXFSZ}. Only the soft limit changes, so restoring it needs no
 * privilege.
 */
public final class FileSizeLimit implements AutoCloseable {
    private static final String EXECUTABLE = "prlimit";

    private final ChildProcess process;
    private final String originalLimit;

    public FileSizeLimit(ChildProcess process, long maxBytes) {
        this.process = process;
        originalLimit = runPrlimit("--fsize", "--output=SOFT", "--noheadings", "--raw");
        setSoftLimit(Long.toString(maxBytes));
    }

    /** Returns true if util-linux's {@code prlimit} is installed. */
    public static boolean isSupported() {
        return ExecutableLocator.findOnPath(EXECUTABLE).isPresent();
    }

    @Override
    public void close() {
        if (process.isAlive()) {
            setSoftLimit(originalLimit);
        }
    }

    private void setSoftLimit(String limit) {
        runPrlimit("--fsize=" + limit + ":");
    }

    private String runPrlimit(String... arguments) {
        List<String> command = new ArrayList<>(List.of(EXECUTABLE, "--pid=" + process.pid()));
        command.addAll(List.of(arguments));
        try {
            Process prlimit =
                    new ProcessBuilder(command).redirectErrorStream(true).start();
            String output = new String(prlimit.getInputStream().readAllBytes(), UTF_8).strip();
            if (prlimit.onExit().join().exitValue() != 0) {
                throw new FatalException("`" + String.join(" ", command) + "` failed: " + output);
            }
            return output;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
