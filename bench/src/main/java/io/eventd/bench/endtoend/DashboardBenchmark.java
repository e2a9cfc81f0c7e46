package io.eventd.bench.endtoend;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.eventd.bench.environment.BenchmarkEnvironment;
import io.eventd.bench.environment.Measurements;
import io.eventd.bench.environment.ProcessResourceUsage;
import io.eventd.bench.environment.TemporaryPipeline;
import io.eventd.bench.report.MarkdownTable;
import io.eventd.bench.report.SampleStatistics;
import io.eventd.core.FatalException;
import io.eventd.core.Polling;
import io.eventd.core.Sleeps;
import io.eventd.core.result.MetricRecord;
import io.eventd.embedded.ChildProcess;
import io.eventd.embedded.Ports;
import io.eventd.kafka.TopicAdmin;
import io.eventd.redis.client.ResultReader;
import io.eventd.redis.store.RedisKeys;
import io.eventd.redis.store.ResultNamespace;
import io.lettuce.core.KillArgs;
import java.io.IOException;
import java.io.InputStream;
import java.net.URI;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;

/**
 * Measures the projector and the dashboard on windows with many groups. It generates the results, so no aggregator
 * runs.
 */
public final class DashboardBenchmark {
    private static final int GROUPS = 100_000;
    private static final int SSE_CLIENTS = 200;
    private static final int REQUESTS = 300;
    private static final int VIEW_REQUESTS = 10;
    private static final int RETAINED_WINDOWS = 4;
    private static final long MINUTE_MILLIS = 60_000;
    private static final Duration PROJECTION_TIMEOUT = Duration.ofMinutes(1);
    private static final Duration PROJECTION_POLL_INTERVAL = Duration.ofMillis(5);

    /** The dashboard warms up its views in the background after it has started. */
    private static final Duration STARTUP_DELAY = Duration.ofSeconds(10);

    private static final String METRIC =
            "m: {by: [user], window: {size: 1m}, ttl: 1h, values: {n: count(*), total: sum(amount)}}";

    private final RedisFixture redis;
    private final TemporaryPipeline temporaryPipeline;
    private final KafkaProducer<byte[], byte[]> producer;
    private final ResultReader reader;
    private final ChildProcess projector;
    private final SplittableRandom random = new SplittableRandom(1);
    private final int port = Ports.allocateFreePort();
    private final MarkdownTable table = new MarkdownTable("Measurement", "Value");
    private final MarkdownTable viewTable =
            new MarkdownTable("View", "First request, ms", "Median of later ones", "Their maximum");
    private long windowEnd = 1_700_004_600_000L;

    /** Results per second on two consecutive windows, so that Redis size and machine load are comparable. */
    private record RatePair(double withoutDashboard, double withDashboard) {}

    private DashboardBenchmark(
            RedisFixture redis,
            TemporaryPipeline temporaryPipeline,
            KafkaProducer<byte[], byte[]> producer,
            ResultReader reader,
            ChildProcess projector) {
        this.redis = redis;
        this.temporaryPipeline = temporaryPipeline;
        this.producer = producer;
        this.reader = reader;
        this.projector = projector;
    }

    public static String measure(BenchmarkEnvironment environment, int rounds) throws IOException {
        try (RedisFixture redis = new RedisFixture(environment);
                TemporaryPipeline temporaryPipeline = redis.target().createPipeline("topics: [unused]", METRIC);
                KafkaProducer<byte[], byte[]> producer =
                        temporaryPipeline.clients().createProducer();
                ResultReader reader = ResultReader.open(temporaryPipeline.pipeline());
                ChildProcess projector = environment
                        .launcher()
                        .startEventd(
                                "projector", temporaryPipeline.directory(), "projector", temporaryPipeline.file())) {
            TopicAdmin.createOrUpdateTopics(temporaryPipeline.pipeline());
            Measurements.waitUntil(projector, () -> !reader.readAppliedOffsets().isEmpty());
            return new DashboardBenchmark(redis, temporaryPipeline, producer, reader, projector)
                    .run(environment, rounds);
        }
    }

    private String run(BenchmarkEnvironment environment, int rounds) throws IOException {
        warmUp();
        List<RatePair> pairs = new ArrayList<>();
        try (ChildProcess dashboard = environment
                .launcher()
                .startEventd(
                        "dashboard",
                        temporaryPipeline.directory(),
                        "dashboard",
                        temporaryPipeline.file(),
                        "--port",
                        port)) {
            Measurements.waitUntil(dashboard, () -> isResponding("?limit=1"));
            Sleeps.sleep(STARTUP_DELAY);
            timeViews();
            if (rounds == 0) {
                return formatReport();
            }
            try (SseClients sseClients = new SseClients(port, SSE_CLIENTS)) {
                warmUp();
                for (String query :
                        List.of("?top=10", "?top=100", "?limit=100", "?group=user-77", "?group=user-77&order=newest")) {
                    timeRequests(query);
                    sseClients.drainAndCountServed();
                }
                table.addRow(
                        "Resident memory with " + SSE_CLIENTS + " SSE clients, MiB",
                        ProcessResourceUsage.of(dashboard.pid()).residentBytes() / SampleStatistics.MIB);
                while (pairs.size() < rounds) {
                    pairs.add(new RatePair(projectWindowWithoutDashboard(dashboard), projectWindow()));
                    sseClients.drainAndCountServed();
                }
                table.addRow(
                        "Resident memory after " + 2 * rounds + " more windows, MiB",
                        ProcessResourceUsage.of(dashboard.pid()).residentBytes() / SampleStatistics.MIB);
                projectWindow();
                table.addRow("Reading SSE clients that are still served", sseClients.drainAndCountServed());
                table.addRow("First `top` of a new window, ms", timeRequestMillis("?top=10"));
            }
        }
        table.addRow("Projector alone, results per second", SampleStatistics.of(pairs, RatePair::withoutDashboard));
        table.addRow(
                "Projector with the dashboard and its SSE clients",
                SampleStatistics.of(pairs, RatePair::withDashboard));
        table.addRow(
                "Slowed by, %",
                SampleStatistics.of(pairs, pair -> 100 * (1 - pair.withDashboard / pair.withoutDashboard)));
        return formatReport();
    }

    private String formatReport() {
        return "### The dashboard\n\nWindows of " + SampleStatistics.formatInteger(GROUPS) + " groups.\n\n" + viewTable
                + "\n" + table;
    }

    /** No earlier request has scanned a window, and no ranking is cached. */
    private void timeViews() throws IOException {
        for (String query : List.of(
                "?top=10",
                "/table",
                "/table?sort=value:total",
                "/table?sort=value:total&order=asc",
                "/table?sort=value:total&offset=" + GROUPS / 2,
                "/table?sort=value:total&offset=" + (GROUPS - 50),
                "/table?sort=group",
                "/table?search=USER-77",
                "/table?window=" + (windowEnd - 2 * MINUTE_MILLIS),
                "/groups?search=USER-77",
                "/series",
                "/series?group=user-7&group=user-77&group=user-777",
                "/table?format=csv")) {
            double firstMillis = timeRequestMillis(query);
            SampleStatistics later = timeRepeatedRequests(query, VIEW_REQUESTS);
            viewTable.addRow(
                    "`" + query + "`",
                    SampleStatistics.formatRounded(firstMillis),
                    SampleStatistics.formatRounded(later.median()),
                    SampleStatistics.formatRounded(later.quantile(1)));
        }
    }

    private SampleStatistics timeRepeatedRequests(String query, int requestCount) throws IOException {
        List<Double> times = new ArrayList<>();
        while (times.size() < requestCount) {
            times.add(timeRequestMillis(query));
        }
        return SampleStatistics.of(times, time -> time);
    }

    private void warmUp() {
        for (int window = 0; window < RETAINED_WINDOWS; window++) {
            projectWindow();
        }
    }

    /** Suspends and unsubscribes the dashboard during the measurement. It has caught up when this returns. */
    private double projectWindowWithoutDashboard(ChildProcess dashboard) {
        dashboard.suspend();
        redis.commands().clientKill(KillArgs.Builder.typePubsub());
        double rate = projectWindow();
        dashboard.resume();
        Measurements.waitUntil(
                dashboard,
                () -> isResponding("?top=10")
                        && redis.commands().pubsubChannels().size() == 1);
        return rate;
    }

    /** Writes a complete window to Kafka while the projector is suspended, then returns its results per second. */
    @SuppressWarnings("FutureReturnValueIgnored") // A lost record would keep the window from filling.
    private double projectWindow() {
        long start = windowEnd;
        windowEnd += MINUTE_MILLIS;
        deleteWindow(start - RETAINED_WINDOWS * MINUTE_MILLIS);
        projector.suspend();
        for (int user = 0; user < GROUPS; user++) {
            int events = 1 + random.nextInt(1000);
            String payload = "{\"n\":" + events + ",\"total\":" + random.nextInt(100_000) + ".25}";
            MetricRecord record =
                    new MetricRecord("m", "user", "user-" + user, start, windowEnd, true, 1, events, payload);
            producer.send(new ProducerRecord<>(
                    temporaryPipeline.pipeline().metricsTopic(),
                    ("m:" + start + ":user-" + user).getBytes(UTF_8),
                    record.toJson()));
        }
        producer.flush();
        projector.resume();
        long startNanos = System.nanoTime();
        ResultNamespace window = ResultNamespace.ofWindow(start);
        if (!Polling.waitUntil(
                PROJECTION_TIMEOUT, PROJECTION_POLL_INTERVAL, () -> reader.countGroups("m", window) >= GROUPS)) {
            throw new FatalException("The projector did not write " + GROUPS + " groups in "
                    + PROJECTION_TIMEOUT.toSeconds() + " s:\n" + projector.readLogTail());
        }
        double rate = GROUPS / Measurements.secondsSince(startNanos);
        redis.commands()
                .set(new RedisKeys(temporaryPipeline.pipeline().name()).watermarkKey(), Long.toString(windowEnd));
        return rate;
    }

    /** Simulates TTL expiry. A Redis that kept growing would occasionally spend an entire window on rehashing. */
    private void deleteWindow(long start) {
        RedisKeys keys = new RedisKeys(temporaryPipeline.pipeline().name());
        redis.commands()
                .unlink(IntStream.range(0, GROUPS)
                        .mapToObj(user -> keys.resultKey("m", ResultNamespace.ofWindow(start), "user-" + user))
                        .toArray(String[]::new));
    }

    private void timeRequests(String query) throws IOException {
        SampleStatistics statistics = timeRepeatedRequests(query, REQUESTS);
        table.addRow(
                "`" + query + "`, median and p99, ms",
                SampleStatistics.formatRounded(statistics.median()) + ", "
                        + SampleStatistics.formatRounded(statistics.quantile(0.99)));
    }

    private boolean isResponding(String query) {
        try {
            timeRequestMillis(query);
            return true;
        } catch (IOException notReady) {
            return false;
        }
    }

    private double timeRequestMillis(String query) throws IOException {
        long startNanos = System.nanoTime();
        try (InputStream response = URI.create("http://127.0.0.1:" + port + "/api/metrics/m" + query)
                .toURL()
                .openStream()) {
            if (!new String(response.readAllBytes(), UTF_8).contains("user-")) {
                throw new FatalException("The dashboard has no results for " + query);
            }
        }
        return 1000 * Measurements.secondsSince(startNanos);
    }
}
