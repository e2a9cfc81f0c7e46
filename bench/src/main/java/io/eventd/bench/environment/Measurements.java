package io.eventd.bench.environment;

import io.eventd.core.FatalException;
import io.eventd.core.Polling;
import io.eventd.embedded.ChildProcess;
import java.time.Duration;
import java.util.function.BooleanSupplier;

/** Waits for the end of a measurement, and times it. */
public final class Measurements {
    private static final Duration TIMEOUT = Duration.ofMinutes(20);

    private Measurements() {}

    public static void waitUntil(BooleanSupplier condition) {
        if (!Polling.waitUntil(TIMEOUT, condition)) {
            throw new FatalException("The measurement timed out after " + TIMEOUT.toMinutes() + " minutes.");
        }
    }

    /** Fails as soon as the process exits. */
    public static void waitUntil(ChildProcess process, BooleanSupplier condition) {
        waitUntil(() -> {
            requireAlive(process);
            return condition.getAsBoolean();
        });
    }

    public static void requireAlive(ChildProcess process) {
        if (!process.isAlive()) {
            throw new FatalException("eventd exited during the measurement:\n" + process.readLogTail());
        }
    }

    public static void waitForSuccessfulExit(ChildProcess process) {
        int status = process.onExit().join();
        if (status != 0) {
            throw new FatalException("A measured process exited with status " + status + ":\n" + process.readLogTail());
        }
    }

    public static double secondsSince(long startNanos) {
        return (System.nanoTime() - startNanos) / 1e9;
    }
}
