package io.eventd.dashboard.live;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.eventd.core.EventdException;
import io.eventd.core.config.Metric;
import io.eventd.dashboard.query.HttpStatusException;
import io.eventd.dashboard.query.JsonMappers;
import io.eventd.dashboard.query.ResultRepository;
import io.eventd.dashboard.status.StatusReader;
import io.eventd.dashboard.status.StatusResponse;
import io.eventd.dashboard.status.StatusResponse.State;
import io.eventd.dashboard.view.MetricStore;
import java.io.IOException;
import java.io.OutputStream;
import java.time.Duration;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Reads a snapshot from Redis every second while clients are connected, and sends each client the server-sent events
 * that differ from its last snapshot. Each event replaces its predecessor, so nothing is queued: a slow client skips
 * snapshots, and a new client receives every event.
 */
public final class SseBroadcaster implements AutoCloseable {
    /** Each client occupies a thread. */
    public static final int MAX_CLIENTS = 500;

    private static final Logger LOG = LoggerFactory.getLogger(SseBroadcaster.class);
    private static final long REFRESH_INTERVAL_MILLIS = 1000;
    private static final long HEARTBEAT_MILLIS = 5000;
    private static final long MAX_STATUS_AGE_NANOS = Duration.ofMillis(1500).toNanos();
    private static final Duration MAX_PANEL_AGE = Duration.ofSeconds(5);
    private static final String DEFINITIONS_EVENT = "definitions";
    private static final String STATUS_EVENT = "status";
    private static final byte[] RETRY = "retry: 1000\n\n".getBytes(UTF_8);
    private static final byte[] HEARTBEAT = ":\n\n".getBytes(UTF_8);

    private final ResultRepository repository;
    private final StatusReader statusReader;

    /** One thread reads the snapshots, and the other reports the status while such a read is slow or hangs. */
    private final ScheduledExecutorService scheduler =
            Executors.newScheduledThreadPool(2, task -> new Thread(task, "dashboard"));

    private final Object refreshLock = new Object();

    /** The encoded events, keyed by subject. Replaced, never modified. */
    private Map<String, byte[]> snapshot = Map.of();

    private long snapshotVersion;
    private long publishedAtNanos;

    /** When the read of the published panels started. */
    private long panelsReadAtNanos;

    private State publishedState = State.STARTING;
    private int clientCount;
    private boolean closed;

    @SuppressWarnings("FutureReturnValueIgnored") // The tasks handle their own failures.
    public SseBroadcaster(ResultRepository repository, StatusReader statusReader) {
        this.repository = repository;
        this.statusReader = statusReader;
        scheduler.scheduleWithFixedDelay(
                this::refreshOverdueStatus,
                REFRESH_INTERVAL_MILLIS,
                REFRESH_INTERVAL_MILLIS / 2,
                TimeUnit.MILLISECONDS);
        scheduler.scheduleWithFixedDelay(
                this::refreshSnapshot, REFRESH_INTERVAL_MILLIS, REFRESH_INTERVAL_MILLIS, TimeUnit.MILLISECONDS);
    }

    /**
     * Blocks until the broadcaster is closed.
     *
     * @throws IOException when the client disconnects
     */
    public void serveClient(OutputStream out) throws IOException, InterruptedException {
        registerClient();
        try {
            out.write(RETRY);
            Map<String, byte[]> sent = Map.of();
            for (long sentVersion = 0; ; ) {
                Map<String, byte[]> next;
                synchronized (this) {
                    awaitSnapshotAfter(sentVersion);
                    if (closed) {
                        return;
                    }
                    next = snapshot;
                    sentVersion = snapshotVersion;
                }
                // A client may discard its panels when the definitions change.
                boolean resendsAll = !Arrays.equals(next.get(DEFINITIONS_EVENT), sent.get(DEFINITIONS_EVENT));
                for (Map.Entry<String, byte[]> event : next.entrySet()) {
                    if (resendsAll || !Arrays.equals(event.getValue(), sent.get(event.getKey()))) {
                        out.write(event.getValue());
                    }
                }
                out.write(HEARTBEAT);
                out.flush();
                sent = next;
            }
        } finally {
            unregisterClient();
        }
    }

    private synchronized void awaitSnapshotAfter(long sentVersion) throws InterruptedException {
        long deadline = System.currentTimeMillis() + HEARTBEAT_MILLIS;
        for (long remainingMillis = HEARTBEAT_MILLIS;
                snapshotVersion == sentVersion && !closed && remainingMillis > 0;
                remainingMillis = deadline - System.currentTimeMillis()) {
            wait(remainingMillis);
        }
    }

    private synchronized void registerClient() {
        if (clientCount == MAX_CLIENTS) {
            throw new HttpStatusException(
                    503, "This dashboard has reached its limit of " + MAX_CLIENTS + " stream clients. Start another.");
        }
        if (clientCount++ == 0) {
            snapshot = Map.of();
            publishedAtNanos = System.nanoTime();
            scheduler.execute(this::refreshSnapshot);
        }
    }

    private synchronized void unregisterClient() {
        clientCount--;
    }

    public synchronized int clientCount() {
        return clientCount;
    }

    private void refreshSnapshot() {
        runReportingFailure(() -> {
            synchronized (refreshLock) {
                repository.topNService().releaseIfIdle();
                if (clientCount() > 0) {
                    readAndPublishSnapshot();
                }
            }
        });
    }

    /** The panels are current only if the status says so both before and after they are read. */
    private void readAndPublishSnapshot() {
        long startNanos = System.nanoTime();
        StatusResponse before = statusReader.readStatus();
        if (before.hasReadFailed()) {
            publishStatus(before);
            return;
        }
        Map<String, byte[]> events = new LinkedHashMap<>();
        events.put(DEFINITIONS_EVENT, encodeEvent(DEFINITIONS_EVENT, MetricsResponse.read(repository)));
        ResultRepository.Catalog catalog = repository.getRecentCatalog();
        for (Metric metric : catalog.metrics()) {
            MetricStore store = new MetricStore(repository, metric, catalog.getZone(metric));
            events.put("metric:" + metric.name(), encodeEvent("metric", new MetricPanelReader(store).readPanel()));
        }
        events.put("dead-letters", encodeEvent("dead-letters", repository.listLatestDeadLetters()));
        publishPanels(events, startNanos, before.state().isCurrent() ? statusReader.readStatus() : before);
    }

    private synchronized void publishPanels(Map<String, byte[]> events, long readAtNanos, StatusResponse status) {
        panelsReadAtNanos = readAtNanos;
        publishSnapshot(events, applyPanelAge(status));
    }

    /** A pipeline that is current does not make old panels current. */
    private StatusResponse applyPanelAge(StatusResponse status) {
        return status.state().isCurrent() && System.nanoTime() - panelsReadAtNanos > MAX_PANEL_AGE.toNanos()
                ? status.withProblem(
                        StatusResponse.Cause.SLOW_READ,
                        "The dashboard reads the results from Redis slowly, so these are more than "
                                + MAX_PANEL_AGE.toSeconds() + " seconds old.")
                : status;
    }

    private void refreshOverdueStatus() {
        runReportingFailure(() -> {
            if (isStatusOverdue()) {
                publishOverdueStatus(statusReader.readStatus());
            }
        });
    }

    private synchronized boolean isStatusOverdue() {
        return clientCount > 0 && System.nanoTime() - publishedAtNanos > MAX_STATUS_AGE_NANOS;
    }

    /** Only new panels can show that the results have become current. */
    private synchronized void publishOverdueStatus(StatusResponse pipelineStatus) {
        boolean hasPanels = snapshot.containsKey(DEFINITIONS_EVENT);
        StatusResponse status = hasPanels ? applyPanelAge(pipelineStatus) : pipelineStatus;
        if (isStatusOverdue() && (!status.state().isCurrent() || (hasPanels && status.state() == publishedState))) {
            publishStatus(status);
        }
    }

    private void runReportingFailure(Runnable task) {
        try {
            task.run();
        } catch (EventdException e) {
            publishStatus(StatusResponse.ofReadFailure(e));
        } catch (RuntimeException e) {
            LOG.error("Failed to read the dashboard snapshot from Redis.", e);
            publishStatus(StatusResponse.ofReadFailure(
                    StatusResponse.Cause.REDIS_ERROR,
                    "Failed to read the dashboard snapshot from Redis. See the dashboard's log."));
        }
    }

    /** Keeps the last panels. */
    private synchronized void publishStatus(StatusResponse status) {
        publishSnapshot(new LinkedHashMap<>(snapshot), status);
    }

    private synchronized void publishSnapshot(Map<String, byte[]> events, StatusResponse status) {
        events.put(STATUS_EVENT, encodeEvent(STATUS_EVENT, status));
        snapshot = events;
        snapshotVersion++;
        publishedState = status.state();
        publishedAtNanos = System.nanoTime();
        notifyAll();
    }

    /** Compact JSON contains no line breaks, so {@code data} cannot end the event or inject another. */
    private static byte[] encodeEvent(String type, Object data) {
        return ("event: " + type + "\ndata: " + JsonMappers.EXACT.writeValueAsString(data) + "\n\n").getBytes(UTF_8);
    }

    @Override
    public synchronized void close() {
        closed = true;
        notifyAll();
        scheduler.shutdownNow();
    }
}
