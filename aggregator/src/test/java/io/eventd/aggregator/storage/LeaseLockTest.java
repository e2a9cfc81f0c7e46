package io.eventd.aggregator.storage;

import static io.eventd.aggregator.storage.StorageLock.Mode.EXCLUSIVE;
import static io.eventd.aggregator.storage.StorageLock.Mode.SHARED;
import static org.assertj.core.api.Assertions.assertThat;

import io.eventd.testing.Waits;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class LeaseLockTest {
    private static final Duration SHORT_TIMEOUT = Duration.ofMillis(250);
    /** For a contender that must not take a slow holder for a dead one. */
    private static final Duration LONG_TIMEOUT = Duration.ofSeconds(5);

    private final CompletableFuture<StoragePath> loss = new CompletableFuture<>();

    @TempDir
    Path directory;

    @Test
    void sharedLocksConflictOnlyWithExclusiveOnes() {
        try (StorageLock first = tryAcquire(SHARED, SHORT_TIMEOUT).orElseThrow();
                StorageLock second = tryAcquire(SHARED, SHORT_TIMEOUT).orElseThrow()) {
            assertThat(tryAcquire(EXCLUSIVE, LONG_TIMEOUT)).isEmpty();
        }
        try (StorageLock exclusive = tryAcquire(EXCLUSIVE, SHORT_TIMEOUT).orElseThrow()) {
            assertThat(tryAcquire(SHARED, LONG_TIMEOUT)).isEmpty();
        }
        assertThat(directory).isEmptyDirectory();
        assertThat(loss).isNotDone();
    }

    @Test
    void grantsExclusiveLockToOneOfSimultaneousContenders() {
        List<CompletableFuture<Optional<StorageLock>>> attempts = Stream.generate(() -> CompletableFuture.supplyAsync(
                        () -> tryAcquire(EXCLUSIVE, LONG_TIMEOUT), Thread.ofPlatform()::start))
                .limit(4)
                .toList();

        List<StorageLock> locks =
                attempts.stream().flatMap(attempt -> attempt.join().stream()).toList();

        locks.forEach(StorageLock::close);
        assertThat(locks).hasSize(1);
    }

    @Test
    void deletesLeaseThatIsNotRenewed() {
        StoragePath abandoned = StoragePath.of(directory).resolve("dead.EXCLUSIVE");
        abandoned.writeBytes(new byte[1]);

        try (StorageLock lock = tryAcquire(EXCLUSIVE, SHORT_TIMEOUT).orElseThrow()) {
            assertThat(abandoned.exists()).isFalse();
        }
    }

    @Test
    void reportsLossOfDeletedLease() {
        try (StorageLock lock = tryAcquire(EXCLUSIVE, SHORT_TIMEOUT).orElseThrow()) {
            Waits.waitUntil(() -> {
                StoragePath.of(directory).listEntries().forEach(StoragePath::delete);
                return loss.isDone();
            });
        }
        assertThat(loss).isCompletedWithValue(StoragePath.of(directory));
    }

    @Test
    void reportsLossIfAnotherLeaseExistsAfterALateRenewal() {
        AtomicLong nanos = new AtomicLong();
        try (StorageLock lock = LeaseLock.tryAcquire(
                        StoragePath.of(directory), EXCLUSIVE, SHORT_TIMEOUT, nanos::get, loss::complete)
                .orElseThrow()) {
            StoragePath.of(directory).resolve("successor.EXCLUSIVE").writeBytes(new byte[1]);
            Waits.waitUntil(() -> {
                nanos.addAndGet(2 * SHORT_TIMEOUT.toNanos());
                return loss.isDone();
            });
        }
        assertThat(loss).isCompletedWithValue(StoragePath.of(directory));
    }

    private Optional<StorageLock> tryAcquire(StorageLock.Mode mode, Duration timeout) {
        return LeaseLock.tryAcquire(StoragePath.of(directory), mode, timeout, System::nanoTime, loss::complete);
    }
}
