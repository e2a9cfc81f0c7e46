package io.eventd.dashboard;

import io.eventd.core.config.Pipeline;
import io.eventd.core.result.MetricRecord;
import io.eventd.dashboard.monitor.Monitor;
import io.eventd.dashboard.monitor.ServiceRole;
import io.eventd.embedded.Ports;
import io.eventd.redis.store.FlowReport;
import java.net.URI;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.node.ObjectNode;

/** A dashboard that can be restarted, on a Redis whose status report is renewed as a projector would renew it. */
final class PageFixture implements AutoCloseable {
    private static final String SOURCE = "source: {topics: [events], time: {zone: Asia/Shanghai}}\nmetrics:\n";

    final StoredResultsFixture storage;
    private final ScheduledExecutorService scheduler = Executors.newSingleThreadScheduledExecutor();
    private @Nullable Future<?> reportTask;
    private Monitor monitor;
    private Dashboard dashboard;
    private long eventCount;

    PageFixture(Path directory, String metrics) {
        storage = new StoredResultsFixture(directory, SOURCE + metrics);
        reportLive();
        startDashboard(0, null);
    }

    String getUrl() {
        return dashboard.url();
    }

    /** Keeps the port. */
    void restartDashboard(String token) {
        int port = URI.create(getUrl()).getPort();
        stopDashboard();
        startDashboard(port, token);
    }

    void writeTotal(String metric, String group, long count) {
        writeResult(metric, group, null, null, "{\"n\":" + count + "}");
    }

    void writeResult(String metric, String group, @Nullable Long start, @Nullable Long end, String payload) {
        storage.writeResults(
                false,
                List.of(new MetricRecord(metric, "id", group, start, end, start != null, 1, ++eventCount, payload)));
    }

    void reportLive() {
        startReports(storage.pipeline, false, _ -> {});
    }

    void reportUpgrade(String metrics) {
        startReports(storage.parsePipeline(SOURCE + metrics), false, _ -> {});
    }

    void reportBacklog(long lag) {
        startReports(
                storage.pipeline,
                true,
                status -> status.putArray("partitions")
                        .addObject()
                        .put("topic", "events")
                        .put("partition", 0)
                        .put("unread", lag)
                        .put("idle", false));
    }

    void reportBackfill(String metric) {
        startReports(
                storage.pipeline,
                false,
                status -> status.putArray("backfills")
                        .addObject()
                        .put("phase", "reading")
                        .put("read", 1)
                        .put("total", 4)
                        .putArray("metrics")
                        .add(metric));
    }

    void stopReports() {
        if (reportTask != null) {
            reportTask.cancel(false);
        }
    }

    private void startReports(Pipeline running, boolean inputBehind, Consumer<ObjectNode> statusEditor) {
        stopReports();
        FlowReport flow = new FlowReport(inputBehind, false, Map.of(), 0, Map.of(), Map.of());
        reportTask = scheduler.scheduleWithFixedDelay(
                () -> storage.writeReport(running, flow, statusEditor), 0, 1, TimeUnit.SECONDS);
    }

    private void startDashboard(int port, @Nullable String token) {
        monitor = new Monitor(ServiceRole.DASHBOARD);
        dashboard = Dashboard.start(new BindConfig(Ports.LOOPBACK, port, token), monitor);
        dashboard.attachPipeline(storage.pipeline, StoredResultsFixture.NONE_RESOLVED);
    }

    private void stopDashboard() {
        dashboard.close();
        monitor.close();
    }

    @Override
    public void close() {
        scheduler.close();
        stopDashboard();
        storage.close();
    }
}
