package io.eventd.formats;

import io.eventd.core.FatalException;
import io.eventd.core.event.Event;
import io.eventd.core.event.EventDecoder;
import io.eventd.core.event.SchemaPendingException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.ExecutionException;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Waits for schemas, for callers that may block. */
public final class BlockingEventDecoder implements EventDecoder {
    private static final Duration OUTAGE_THRESHOLD = Duration.ofSeconds(5);

    private final EventDecoder decoder;
    private final Consumer<SchemaPendingException> outageHandler;

    /** Creates a decoder that fails if the registry keeps failing. */
    BlockingEventDecoder(EventDecoder decoder) {
        this(decoder, pending -> {
            throw new FatalException("Cannot read " + pending.getMessage() + ".");
        });
    }

    /** Calls {@code outageHandler}, which may throw, for each failed lookup after {@link #OUTAGE_THRESHOLD}. */
    public BlockingEventDecoder(EventDecoder decoder, Consumer<SchemaPendingException> outageHandler) {
        this.decoder = decoder;
        this.outageHandler = outageHandler;
    }

    @Override
    public boolean decode(Event event) {
        long startNanos = System.nanoTime();
        while (true) {
            try {
                return decoder.decode(event);
            } catch (SchemaPendingException pending) {
                if (pending.lookupFailed() && System.nanoTime() - startNanos > OUTAGE_THRESHOLD.toNanos()) {
                    outageHandler.accept(pending);
                }
                awaitRetry(pending);
            }
        }
    }

    @Override
    public List<String> getHeaderNames() {
        return decoder.getHeaderNames();
    }

    @Override
    public @Nullable String renderJson(Event event) {
        return decoder.renderJson(event);
    }

    private static void awaitRetry(SchemaPendingException pending) {
        try {
            pending.retrySignal().get();
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw pending;
        } catch (ExecutionException e) {
            throw new IllegalStateException("A retry signal never completes exceptionally.", e);
        }
    }
}
