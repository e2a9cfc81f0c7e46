package io.eventd.aggregator.storage;

import io.eventd.core.EventdException;
import io.eventd.core.OutageLogger;
import io.eventd.core.Sleeps;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.LongSupplier;
import org.apache.flink.util.concurrent.ExecutorThreadFactory;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A lock in an object store, which has no locks of its own. Each contender writes a lease with a unique name, and then
 * lists the directory. Listings are strongly consistent, so of two contenders at least one sees the other and withdraws.
 *
 * <p>The holder rewrites its lease periodically. A contender deletes a lease that it has seen unchanged for the
 * timeout, so no clocks are compared.
 */
final class LeaseLock implements StorageLock {
    private static final Logger LOG = LoggerFactory.getLogger(LeaseLock.class);
    private static final Duration TIMEOUT = Duration.ofSeconds(10);
    private static final int RENEWALS_PER_TIMEOUT = 5;
    private static final byte[] CONTENT = {'\n'};

    private final ScheduledExecutorService executor =
            Executors.newSingleThreadScheduledExecutor(new ExecutorThreadFactory("eventd-lease"));
    private final StoragePath lease;
    private final Mode mode;
    private final Duration timeout;
    private final LongSupplier nanoClock;
    private final Consumer<StoragePath> lossListener;
    private final OutageLogger outage;
    /** Confined to the executor's thread. */
    private boolean held = true;
    /** When the last successful write of the lease began. Confined to the executor's thread. */
    private long writtenAtNanos;

    /** When a contender first listed another process's lease. */
    private record Observation(long modificationTime, long observedAtNanos) {}

    @SuppressWarnings("FutureReturnValueIgnored") // It runs until the executor is shut down.
    private LeaseLock(
            StoragePath lease,
            Mode mode,
            Duration timeout,
            LongSupplier nanoClock,
            long writtenAtNanos,
            Consumer<StoragePath> lossListener) {
        this.lease = lease;
        this.mode = mode;
        this.timeout = timeout;
        this.nanoClock = nanoClock;
        this.writtenAtNanos = writtenAtNanos;
        this.lossListener = lossListener;
        outage = new OutageLogger(LOG::warn, "The lock " + lease.getParent() + " is being renewed again.");
        long renewalNanos = timeout.toNanos() / RENEWALS_PER_TIMEOUT;
        executor.scheduleWithFixedDelay(this::renew, renewalNanos, renewalNanos, TimeUnit.NANOSECONDS);
    }

    static Optional<StorageLock> tryAcquire(StoragePath directory, Mode mode) {
        return tryAcquire(directory, mode, TIMEOUT, System::nanoTime, LeaseLock::haltProcess);
    }

    /**
     * Blocks until a conflicting lease is renewed, or all of them are gone.
     *
     * @param lossListener is called if another process has deleted the lease, because it was not renewed in time
     */
    static Optional<StorageLock> tryAcquire(
            StoragePath directory,
            Mode mode,
            Duration timeout,
            LongSupplier nanoClock,
            Consumer<StoragePath> lossListener) {
        long renewalNanos = timeout.toNanos() / RENEWALS_PER_TIMEOUT;
        Map<StoragePath, Observation> observations = new HashMap<>();
        for (long backoffNanos = renewalNanos / 8; ; backoffNanos = Math.min(2 * backoffNanos, renewalNanos)) {
            StoragePath lease = directory.resolve(UUID.randomUUID() + "." + mode);
            long writtenAtNanos = nanoClock.getAsLong();
            lease.writeBytes(CONTENT);
            long listedAtNanos = nanoClock.getAsLong();
            List<StoragePath> conflicts = listConflicts(lease, mode);
            if (conflicts.isEmpty()) {
                return Optional.of(new LeaseLock(lease, mode, timeout, nanoClock, writtenAtNanos, lossListener));
            }
            lease.delete();
            for (StoragePath conflict : conflicts) {
                Long modificationTime = conflict.findModificationTime().orElse(null);
                if (modificationTime == null) {
                    continue;
                }
                Observation first = observations.computeIfAbsent(
                        conflict, unused -> new Observation(modificationTime, nanoClock.getAsLong()));
                if (modificationTime != first.modificationTime()) {
                    return Optional.empty();
                }
                if (listedAtNanos - first.observedAtNanos() > timeout.toNanos()) {
                    conflict.delete();
                }
            }
            // The delay is random, so that two contenders that have both withdrawn do not collide again.
            Sleeps.sleep(Duration.ofNanos(ThreadLocalRandom.current().nextLong(backoffNanos)));
        }
    }

    private static List<StoragePath> listConflicts(StoragePath lease, Mode mode) {
        return lease.getParent().listEntries().stream()
                .filter(other -> !other.equals(lease))
                .filter(other -> other.getName().endsWith("." + Mode.EXCLUSIVE)
                        || (mode == Mode.EXCLUSIVE && other.getName().endsWith("." + Mode.SHARED)))
                .toList();
    }

    private void renew() {
        try {
            if (held && tryRewriteLease()) {
                outage.recordSuccess();
            } else if (held) {
                held = false;
                lossListener.accept(lease.getParent());
            }
        } catch (EventdException failure) {
            outage.recordFailure(failure.getMessage() + " Retrying.");
        }
    }

    /**
     * Returns false if the lock is lost. A write that ends after the timeout may recreate a lease that a contender has
     * deleted since the check, and only that contender's own lease reveals it.
     */
    private boolean tryRewriteLease() {
        if (!lease.exists()) {
            return false;
        }
        long startNanos = nanoClock.getAsLong();
        lease.writeBytes(CONTENT);
        if (nanoClock.getAsLong() - writtenAtNanos > timeout.toNanos()
                && !listConflicts(lease, mode).isEmpty()) {
            return false;
        }
        writtenAtNanos = startNanos;
        return true;
    }

    /** An orderly shutdown would delete files that belong to the lock's new holder. */
    private static void haltProcess(StoragePath lock) {
        LOG.error(
                "The lock {} was lost, because this process did not renew it for {} s. Another process now uses the"
                        + " state, so this one exits.",
                lock,
                TIMEOUT.toSeconds());
        Runtime.getRuntime().halt(1);
    }

    /** Deletes the lease on the executor's thread, where no renewal can follow and no interrupt aborts the request. */
    @Override
    public synchronized void close() {
        if (!executor.isShutdown()) {
            CompletableFuture.runAsync(this::release, executor).join();
            executor.shutdown();
        }
    }

    private void release() {
        held = false;
        lease.deleteQuietly();
    }
}
