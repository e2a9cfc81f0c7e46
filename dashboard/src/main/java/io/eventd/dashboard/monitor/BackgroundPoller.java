package io.eventd.dashboard.monitor;

import java.time.Duration;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Polls one server on its own thread, so that a scrape never blocks on it. */
final class BackgroundPoller<T> implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(BackgroundPoller.class);
    private static final Duration POLL_INTERVAL = Duration.ofSeconds(1);
    private static final Duration MAX_RESULT_AGE = Duration.ofSeconds(15);

    private record PollResult<T>(@Nullable T value, String error, long polledAtNanos) {}

    private final String serverName;
    private final Thread thread;
    private volatile PollResult<T> lastResult;
    private volatile boolean closed;

    /** Reuses a connection until a query on it fails. */
    <C extends AutoCloseable> BackgroundPoller(String serverName, Supplier<C> connect, Function<C, T> query) {
        this.serverName = serverName;
        lastResult = new PollResult<>(null, "starting", System.nanoTime());
        thread = new Thread(() -> pollUntilClosed(connect, query), "eventd-monitor");
        thread.setDaemon(true);
        thread.start();
    }

    /** Returns the last value, unless it is stale or a later query has failed. */
    Optional<T> getValue() {
        PollResult<T> result = lastResult;
        return isStale(result) ? Optional.empty() : Optional.ofNullable(result.value());
    }

    /** Returns the reason why there is no value. It names no address, because {@code /healthz} needs no token. */
    String getError() {
        PollResult<T> result = lastResult;
        return isStale(result) ? serverName + " is not responding" : result.error();
    }

    private static boolean isStale(PollResult<?> result) {
        return System.nanoTime() - result.polledAtNanos() > MAX_RESULT_AGE.toNanos();
    }

    private <C extends AutoCloseable> void pollUntilClosed(Supplier<C> connect, Function<C, T> query) {
        while (sleepUnlessClosed(Duration.ZERO)) {
            try (C connection = connect.get()) {
                do {
                    lastResult = new PollResult<>(query.apply(connection), "", System.nanoTime());
                } while (sleepUnlessClosed(POLL_INTERVAL));
            } catch (Exception failure) {
                LOG.debug("The monitor cannot read {}", serverName, failure);
                lastResult = new PollResult<>(null, serverName + " cannot be read", System.nanoTime());
                sleepUnlessClosed(POLL_INTERVAL);
            }
        }
    }

    /** Returns false once the poller is closed. */
    private boolean sleepUnlessClosed(Duration duration) {
        try {
            Thread.sleep(duration.toMillis());
            return !closed;
        } catch (InterruptedException e) {
            return false;
        }
    }

    @Override
    public void close() {
        closed = true;
        thread.interrupt();
    }
}
