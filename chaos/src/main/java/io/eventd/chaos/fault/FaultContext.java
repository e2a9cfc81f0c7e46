package io.eventd.chaos.fault;

import io.eventd.chaos.cluster.ChaosCluster;
import io.eventd.chaos.cluster.ServiceProcess;
import io.eventd.chaos.invariant.RecoveryTimer;
import io.eventd.chaos.invariant.RedisInvariantChecker;
import io.eventd.chaos.workload.LoadGenerator;
import io.eventd.core.FatalException;
import io.eventd.core.Polling;
import io.eventd.core.Sleeps;
import io.eventd.embedded.ChildProcess;
import io.eventd.redis.client.ResultReader;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.SplittableRandom;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.BooleanSupplier;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.GroupIdNotFoundException;
import org.apache.kafka.common.errors.RetriableException;
import org.jspecify.annotations.Nullable;

/** The cluster that one fault acts on, and the timing of its recovery. */
public final class FaultContext {
    private static final Duration TIMEOUT = Duration.ofMinutes(3);

    /** Each REST request costs the JobManager CPU time, which the recovering processes need. */
    private static final Duration FLINK_POLL_INTERVAL = Duration.ofMillis(500);

    private static final int SIGKILL_EXIT_STATUS = 128 + 9;

    private final ChaosCluster cluster;
    private final LoadGenerator load;
    private final RedisInvariantChecker invariantChecker;
    private final SplittableRandom random;
    private @Nullable RecoveryTimer recoveryTimer;
    private OptionalLong caughtUpAt = OptionalLong.empty();

    public FaultContext(
            ChaosCluster cluster, LoadGenerator load, RedisInvariantChecker invariantChecker, SplittableRandom random) {
        this.cluster = cluster;
        this.load = load;
        this.invariantChecker = invariantChecker;
        this.random = random;
    }

    public ChaosCluster getCluster() {
        return cluster;
    }

    LoadGenerator getLoad() {
        return load;
    }

    RedisInvariantChecker getInvariantChecker() {
        return invariantChecker;
    }

    SplittableRandom getRandom() {
        return random;
    }

    /** Marks the moment of injection, from which the recovery is timed. */
    public void markInjected() {
        markInjected(_ -> true);
    }

    /** Marks the injection of a fault that delays only {@code affectedPartitions} of the result topics. */
    void markInjected(Predicate<TopicPartition> affectedPartitions) {
        recoveryTimer = invariantChecker.startRecoveryTimer(affectedPartitions);
        caughtUpAt = OptionalLong.empty();
    }

    /** Returns empty before {@link #markInjected}. */
    public Optional<RecoveryTimer> getRecoveryTimer() {
        return Optional.ofNullable(recoveryTimer);
    }

    public OptionalLong getCaughtUpAt() {
        return caughtUpAt;
    }

    /** Waits until a new checkpoint is committed, and the results of all events sent so far are in Redis. */
    public void awaitRecovery() {
        long startMillis = System.currentTimeMillis();
        long sentCount = load.getSentCount();
        Map<TopicPartition, Long> endOffsets = waitFor(
                        "a checkpoint that covers the " + sentCount + " events sent",
                        () -> Optional.of(invariantChecker.getCommittedOutput())
                                .filter(output -> output.countRecordsRead() >= sentCount)
                                .filter(output -> output.lastCheckpoint()
                                        .filter(progress -> progress.writtenAtMillis() > startMillis)
                                        .isPresent()))
                .endOffsets();
        try (ResultReader redis = ResultReader.open(cluster.getPipeline())) {
            waitUntil("Redis to have all committed results", () -> {
                Map<TopicPartition, Long> appliedOffsets = redis.readAppliedOffsets();
                return endOffsets.entrySet().stream()
                        .allMatch(end -> appliedOffsets.getOrDefault(end.getKey(), 0L) >= end.getValue());
            });
        }
        long now = System.currentTimeMillis();
        caughtUpAt = OptionalLong.of(caughtUpAt.orElse(now));
        waitUntil(
                "the invariant checker to catch up",
                () -> invariantChecker.getCommittedOutput().checkStartMillis() > now);
    }

    /** Waits until the job runs and has a standby, and returns the TaskManager of each sink subtask. */
    public List<ServiceProcess> awaitRunningJob() {
        List<ServiceProcess> taskManagers = cluster.getTaskManagers();
        List<String> ids =
                taskManagers.stream().map(ServiceProcess::getInstanceId).toList();
        return waitForFlink("the job to run, with both TaskManagers", () -> {
            if (!cluster.getFlink().listTaskManagerIds().containsAll(ids)) {
                return Optional.empty();
            }
            List<String> sinkIds = cluster.getFlink().listSinkTaskManagerIds();
            return !sinkIds.isEmpty() && ids.containsAll(sinkIds)
                    ? Optional.of(sinkIds.stream()
                            .map(id -> taskManagers.get(ids.indexOf(id)))
                            .toList())
                    : Optional.empty();
        });
    }

    /** Polls {@code query} until it returns a value. Throws on timeout, or if a service exits unexpectedly. */
    public <T> T waitFor(String description, Supplier<Optional<T>> query) {
        return waitFor(description, Polling.DEFAULT_INTERVAL, query);
    }

    /** Like {@link #waitFor}, for a state that Flink's REST API reports and that does not pass quickly. */
    <T> T waitForFlink(String description, Supplier<Optional<T>> query) {
        return waitFor(description, FLINK_POLL_INTERVAL, query);
    }

    private <T> T waitFor(String description, Duration interval, Supplier<Optional<T>> query) {
        AtomicReference<String> lastError = new AtomicReference<>("");
        return poll(TIMEOUT, interval, query, lastError)
                .orElseThrow(() -> new FatalException("Timed out after " + TIMEOUT.toMinutes() + " minutes waiting for "
                        + description + "." + lastError.get()));
    }

    public void waitUntil(String description, BooleanSupplier condition) {
        waitFor(description, toQuery(condition));
    }

    /** Returns false if {@code timeout} elapsed first. Throws if a service exits unexpectedly. */
    boolean waitAtMost(Duration timeout, BooleanSupplier condition) {
        return poll(timeout, Polling.DEFAULT_INTERVAL, toQuery(condition), new AtomicReference<>(""))
                .isPresent();
    }

    private static Supplier<Optional<Boolean>> toQuery(BooleanSupplier condition) {
        return () -> Optional.of(condition.getAsBoolean()).filter(Boolean::booleanValue);
    }

    private <T> Optional<T> poll(
            Duration timeout, Duration interval, Supplier<Optional<T>> query, AtomicReference<String> lastError) {
        return Polling.waitFor(timeout, interval, () -> {
            checkHealthy();
            try {
                lastError.set("");
                return query.get();
            } catch (UncheckedIOException | RetriableException | GroupIdNotFoundException e) {
                lastError.set(" Last error: " + e.getMessage());
                return Optional.empty();
            }
        });
    }

    /** Waits for a command to exit, and verifies that it succeeded. */
    void awaitSuccess(ServiceProcess command) {
        ChildProcess process = command.getProcess();
        waitUntil(command + " to exit", () -> !process.isAlive());
        checkEffect(process.onExit().join() == 0, command + " failed: " + process.readLogTail());
    }

    public void sleep(long millis) {
        checkHealthy();
        Sleeps.sleep(Duration.ofMillis(millis));
    }

    private void checkHealthy() {
        cluster.checkServicesAlive();
        load.checkHealthy();
        invariantChecker.checkHealthy();
    }

    void sleepRandomly(long minMillis, long maxMillis) {
        sleep(random.nextLong(minMillis, maxMillis));
    }

    <T> T pickRandom(List<T> choices) {
        return choices.get(random.nextInt(choices.size()));
    }

    /** Suspends {@code process} for about {@code millis}, and verifies that it did not respond meanwhile. */
    String freezeProcess(ChildProcess process, long millis, BooleanSupplier isResponsive) {
        process.suspend();
        markInjected();
        try {
            sleep(Math.max(0, millis - ChaosCluster.PROBE_TIMEOUT.toMillis()));
            checkEffect(!isResponsive.getAsBoolean(), "the frozen process responded");
            return "Process " + process.pid() + " was suspended for " + formatTimeSinceInjection()
                    + ", and did not respond.";
        } finally {
            process.resume();
        }
    }

    String formatTimeSinceInjection() {
        long millis =
                System.currentTimeMillis() - getRecoveryTimer().orElseThrow().getStartMillis();
        return String.format(Locale.ROOT, "%.1f s", millis / 1000.0);
    }

    /** Verifies that SIGKILL ended {@code process}, and returns the evidence. */
    static String verifyKilled(Object name, ChildProcess process) {
        int status = process.onExit().join();
        checkEffect(status == SIGKILL_EXIT_STATUS, name + " exited with status " + status + ", not by SIGKILL");
        return "SIGKILL ended " + name + " (process " + process.pid() + ").";
    }

    static void checkEffect(boolean tookEffect, String reason) {
        if (!tookEffect) {
            throw new FatalException("The fault had no effect: " + reason + ".");
        }
    }
}
