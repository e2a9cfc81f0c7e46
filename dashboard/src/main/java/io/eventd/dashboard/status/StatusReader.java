package io.eventd.dashboard.status;

import io.eventd.core.EventdException;
import io.eventd.dashboard.query.ResultRepository;
import io.eventd.dashboard.status.StatusResponse.Cause;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** Reads the status with a timeout that is far shorter than that of the Redis client. Thread-safe. */
public final class StatusReader {
    private static final long TIMEOUT_SECONDS = 2;

    private final ResultRepository repository;
    private @Nullable CompletableFuture<StatusResponse> runningRead;

    public StatusReader(ResultRepository repository) {
        this.repository = repository;
    }

    public StatusResponse readStatus() {
        return startRead()
                .copy()
                .completeOnTimeout(
                        StatusResponse.ofReadFailure(
                                Cause.REDIS_TIMEOUT, "Redis has not responded for " + TIMEOUT_SECONDS + " seconds."),
                        TIMEOUT_SECONDS,
                        TimeUnit.SECONDS)
                .join();
    }

    /** Callers share a read that is running, so that reads do not pile up while Redis hangs. */
    private synchronized CompletableFuture<StatusResponse> startRead() {
        if (runningRead == null || runningRead.isDone()) {
            runningRead = CompletableFuture.supplyAsync(this::readFromRedis, Thread::startVirtualThread);
        }
        return runningRead;
    }

    private StatusResponse readFromRedis() {
        try {
            return StatusResponse.read(repository);
        } catch (EventdException e) {
            return StatusResponse.ofReadFailure(e);
        }
    }
}
