package io.eventd.redis;

import static io.eventd.testing.Waits.createWait;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayOutputStream;
import java.io.PrintStream;

/** Captures standard error, and forwards it when closed. */
final class LogCapture implements AutoCloseable {
    private final PrintStream original = System.err;
    private final ByteArrayOutputStream collected = new ByteArrayOutputStream();

    LogCapture() {
        System.setErr(new PrintStream(collected, true, UTF_8));
    }

    String text() {
        return collected.toString(UTF_8);
    }

    void awaitText(String expected) {
        createWait().alias(expected).until(() -> text().contains(expected));
    }

    @Override
    public void close() {
        System.setErr(original);
        original.print(text());
    }
}
