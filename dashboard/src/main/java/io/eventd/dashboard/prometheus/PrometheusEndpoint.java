package io.eventd.dashboard.prometheus;

import io.eventd.core.Polling;
import io.eventd.dashboard.monitor.Monitor;
import io.eventd.dashboard.query.ResultRepository;
import io.eventd.dashboard.status.StatusResponse;
import io.eventd.kafka.status.PipelineStatus;
import io.eventd.redis.client.Freshness;
import io.javalin.http.Context;
import java.time.Duration;
import java.time.Instant;
import java.util.Optional;

/** Serves {@code /api/prometheus}. */
public final class PrometheusEndpoint {
    /**
     * How long a scrape waits for a first start or a rebuild of Redis, since one scrape without a series restarts an
     * alert's {@code for}. Prometheus's default timeout is 10 seconds.
     */
    private static final Duration STARTUP_TIMEOUT = Duration.ofSeconds(5);

    private PrometheusEndpoint() {}

    public static void serveScrape(Context request, ResultRepository repository) {
        request.contentType(Monitor.METRICS_CONTENT_TYPE).result(exportGauges(repository));
    }

    static String exportGauges(ResultRepository repository) {
        Polling.waitUntil(STARTUP_TIMEOUT, () -> !isStarting(repository));
        PipelineStatus liveStatus = findLiveStatus(repository).orElse(null);
        return new ResultExporter(repository).exportGauges(liveStatus);
    }

    private static boolean isStarting(ResultRepository repository) {
        StatusResponse.State state = StatusResponse.read(repository).state();
        return state == StatusResponse.State.STARTING
                || (state.isRunning() && repository.redis().readCaughtUpTime().isEmpty());
    }

    /** Returns empty unless the aggregator commits and Redis has recently held all that it committed. */
    private static Optional<PipelineStatus> findLiveStatus(ResultRepository repository) {
        StatusResponse response = StatusResponse.read(repository);
        Long caughtUpMillis =
                repository.redis().readCaughtUpTime().map(Instant::toEpochMilli).orElse(null);
        return Optional.ofNullable(response.status())
                .filter(_ -> response.state().isRunning()
                        && repository.evaluateAsOfTime(caughtUpMillis).freshness() == Freshness.LIVE);
    }
}
