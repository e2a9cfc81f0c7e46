package io.eventd.dashboard.status;

import com.fasterxml.jackson.annotation.JsonProperty;
import io.eventd.core.EventdException;
import io.eventd.core.RetriableException;
import io.eventd.core.journal.BackfillProgress;
import io.eventd.dashboard.query.ResultRepository;
import io.eventd.kafka.status.PipelineStatus;
import io.eventd.kafka.status.WatermarkBlocker;
import io.eventd.redis.client.ProjectionPhase;
import io.eventd.redis.store.StatusReport;
import java.util.Locale;
import java.util.Optional;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * The response of {@code /api/status}.
 *
 * @param serverTimeMillis the dashboard's wall clock, so that the page does not depend on the client's
 * @param cause null if the state is live
 * @param problem the cause, as sentences for the user
 * @param status the projector's last report
 * @param blockerDescription {@code watermarkBlocker}, as a sentence for the user
 */
public record StatusResponse(
        @JsonProperty("at") long serverTimeMillis,
        @JsonProperty("state") State state,
        @JsonProperty("cause") @Nullable Cause cause,
        @JsonProperty("problem") @Nullable String problem,
        @JsonProperty("status") @Nullable PipelineStatus status,
        @JsonProperty("holdUp") @Nullable WatermarkBlocker watermarkBlocker,
        @JsonProperty("waitsFor") @Nullable String blockerDescription) {
    private static final long MAX_REPORT_AGE_MILLIS = 10_000;

    public enum State {
        @JsonProperty("starting")
        STARTING,
        @JsonProperty("live")
        LIVE,
        @JsonProperty("catching-up")
        CATCHING_UP,
        @JsonProperty("rebuilding")
        REBUILDING,
        @JsonProperty("backfilling")
        BACKFILLING,
        @JsonProperty("stale")
        STALE;

        /** Returns true if the aggregator commits and the projector writes, however far behind they are. */
        public boolean isRunning() {
            return this != STARTING && this != STALE;
        }

        /** Returns true if the results are current, except those of the metrics that are being backfilled. */
        public boolean isCurrent() {
            return this == LIVE || this == BACKFILLING;
        }
    }

    public enum Cause {
        @JsonProperty("no-report")
        NO_REPORT(State.STARTING),
        @JsonProperty("no-checkpoint")
        NO_CHECKPOINT(State.STARTING),
        @JsonProperty("redis-unreachable")
        REDIS_UNREACHABLE(State.STALE),
        @JsonProperty("redis-timeout")
        REDIS_TIMEOUT(State.STALE),
        @JsonProperty("redis-error")
        REDIS_ERROR(State.STALE),
        @JsonProperty("projector-down")
        PROJECTOR_DOWN(State.STALE),
        @JsonProperty("aggregator-down")
        AGGREGATOR_DOWN(State.STALE),
        @JsonProperty("slow-read")
        SLOW_READ(State.STALE),
        @JsonProperty("data-loss")
        DATA_LOSS(State.REBUILDING),
        @JsonProperty("input-lag")
        INPUT_LAG(State.CATCHING_UP),
        @JsonProperty("output-lag")
        OUTPUT_LAG(State.CATCHING_UP),
        @JsonProperty("projector-lag")
        PROJECTOR_LAG(State.CATCHING_UP),
        @JsonProperty("backfill")
        BACKFILL(State.BACKFILLING),
        @JsonProperty("backfill-failed")
        BACKFILL_FAILED(State.BACKFILLING);

        private final State state;

        Cause(State state) {
            this.state = state;
        }
    }

    private record Problem(Cause cause, String message) {}

    /** Reads Redis with the client's own timeout, and throws if that fails. */
    public static StatusResponse read(ResultRepository repository) {
        StatusReport report = repository.readReport();
        return of(report, repository.redis().readProjectionPhase(), System.currentTimeMillis());
    }

    /** @param report the last one that was seen, which Redis may have lost since */
    static StatusResponse of(@Nullable StatusReport report, ProjectionPhase phase, long nowMillis) {
        if (report == null) {
            return new StatusResponse(
                    nowMillis, State.STARTING, Cause.NO_REPORT, "Waiting for the projector.", null, null, null);
        }
        PipelineStatus status = report.status();
        Optional<Problem> problem =
                findOutage(status, nowMillis).or(() -> findDelay(report, phase)).or(() -> findBackfill(status));
        WatermarkBlocker blocker = status.findWatermarkBlocker();
        return new StatusResponse(
                nowMillis,
                problem.map(found -> found.cause().state).orElse(State.LIVE),
                problem.map(Problem::cause).orElse(null),
                problem.map(Problem::message).orElse(null),
                status,
                blocker,
                describeBlocker(blocker));
    }

    public static StatusResponse ofReadFailure(Cause cause, @Nullable String message) {
        return new StatusResponse(System.currentTimeMillis(), State.STALE, cause, message, null, null, null);
    }

    public static StatusResponse ofReadFailure(EventdException failure) {
        return ofReadFailure(
                failure instanceof RetriableException ? Cause.REDIS_UNREACHABLE : Cause.REDIS_ERROR,
                failure.getMessage());
    }

    /** Returns this status with the state and the cause of another problem. */
    public StatusResponse withProblem(Cause newCause, String message) {
        return new StatusResponse(
                serverTimeMillis, newCause.state, newCause, message, status, watermarkBlocker, blockerDescription);
    }

    static String describeBlocker(WatermarkBlocker blocker) {
        return "Waits for " + blocker.describeSubject() + ".";
    }

    /** Returns true if Redis could not be read. */
    public boolean hasReadFailed() {
        return state == State.STALE && status == null;
    }

    private static Optional<Problem> findOutage(PipelineStatus status, long nowMillis) {
        if (nowMillis - status.observedAt() > MAX_REPORT_AGE_MILLIS) {
            return createProblem(
                    Cause.PROJECTOR_DOWN,
                    "The projector has stopped reporting: it is down, cannot reach Kafka, or cannot write to Redis.");
        }
        if (status.committedAt() == null) {
            return createProblem(Cause.NO_CHECKPOINT, "Waiting for the aggregator's first checkpoint.");
        }
        if (!status.hasRecentCheckpoint()) {
            return createProblem(Cause.AGGREGATOR_DOWN, "The aggregator has stopped or stalled.");
        }
        return Optional.ofNullable(status.redis().error()).map(error -> new Problem(Cause.REDIS_ERROR, error));
    }

    private static Optional<Problem> findDelay(StatusReport report, ProjectionPhase phase) {
        PipelineStatus status = report.status();
        if (phase == ProjectionPhase.REBUILDING) {
            return createProblem(
                    Cause.DATA_LOSS,
                    "Redis has lost data, and is being rebuilt from Kafka. Results may be missing or outdated until then.");
        }
        if (report.flow().inputBehind()) {
            long lag = status.partitions().stream()
                    .mapToLong(PipelineStatus.PartitionStatus::lag)
                    .sum();
            String warnings = status.warnings().stream()
                    .map(warning -> " Warning: " + warning + ".")
                    .collect(Collectors.joining());
            return createProblem(
                    Cause.INPUT_LAG,
                    String.format(
                            Locale.ROOT, "The aggregator is behind its input, with a lag of %,d.%s", lag, warnings));
        }
        if (phase == ProjectionPhase.FILLING || report.flow().redisBehind()) {
            return createProblem(Cause.PROJECTOR_LAG, "The projector has yet to write committed results to Redis.");
        }
        return Optional.ofNullable(status.laggingMetrics())
                .filter(metrics -> !metrics.isEmpty())
                .map(metrics -> new Problem(
                        Cause.OUTPUT_LAG,
                        "The output of " + String.join(", ", metrics.keySet())
                                + " is spread over several checkpoints."));
    }

    private static Optional<Problem> findBackfill(PipelineStatus status) {
        if (status.backfills().isEmpty()) {
            return Optional.empty();
        }
        boolean failed =
                status.backfills().stream().anyMatch(backfill -> backfill.phase() == BackfillProgress.Phase.FAILED);
        return createProblem(
                failed ? Cause.BACKFILL_FAILED : Cause.BACKFILL,
                status.backfills().stream()
                        .map(backfill -> "Backfill of " + backfill.describe() + ".")
                        .collect(Collectors.joining(" ")));
    }

    private static Optional<Problem> createProblem(Cause cause, String message) {
        return Optional.of(new Problem(cause, message));
    }
}
