package io.eventd.dashboard.live;

import io.eventd.core.EventdException;
import io.eventd.core.config.Metric;
import io.eventd.dashboard.query.JsonMappers;
import io.eventd.dashboard.query.QueryParameters;
import io.eventd.dashboard.query.ResultRepository;
import io.eventd.dashboard.view.MetricStore;
import io.eventd.dashboard.view.TableQuery;
import io.eventd.dashboard.view.TableReader;
import java.time.Duration;
import java.time.ZoneId;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Reads the views of a large window once in the background. Class loading and compilation would otherwise make the first
 * request several times slower than the next. A pipeline with few groups never triggers it.
 */
public final class ViewWarmer implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(ViewWarmer.class);
    private static final Duration CHECK_INTERVAL = Duration.ofSeconds(30);
    private static final long MIN_GROUP_COUNT = 20_000;

    /** Beyond this, the scan dominates the time of a request, and the extra scans would burden Redis. */
    private static final long MAX_GROUP_COUNT = 300_000;

    private final ResultRepository repository;
    private final ScheduledExecutorService scheduler = Executors.newSingleThreadScheduledExecutor(
            Thread.ofPlatform().name("dashboard-warm-up").daemon().factory());

    @SuppressWarnings("FutureReturnValueIgnored") // The task handles its own failures.
    public ViewWarmer(ResultRepository repository) {
        this.repository = repository;
        scheduler.scheduleWithFixedDelay(this::warmUpIfLarge, 0, CHECK_INTERVAL.toMillis(), TimeUnit.MILLISECONDS);
    }

    private void warmUpIfLarge() {
        try {
            ResultRepository.Catalog catalog = repository.getRecentCatalog();
            for (Metric metric : catalog.metrics()) {
                long groupCount = new MetricStore(repository, metric, catalog.getZone(metric)).countDefaultGroups();
                if (groupCount >= MIN_GROUP_COUNT && groupCount <= MAX_GROUP_COUNT) {
                    readViews(metric, catalog.getZone(metric));
                    scheduler.shutdown();
                    return;
                }
            }
        } catch (EventdException e) {
            LOG.debug("The dashboard cannot warm up its views yet.", e);
        }
    }

    /** It has its own repository, so that it leaves no subscription to change notifications behind. */
    private void readViews(Metric metric, ZoneId zone) {
        try (ResultRepository temporary = new ResultRepository(repository.pipeline())) {
            MetricStore store = new MetricStore(temporary, metric, zone);
            JsonMappers.EXACT.writeValueAsBytes(new MetricPanelReader(store).readPanel());
            for (Map<String, List<String>> values : List.of(
                    Map.of("offset", List.of(Long.toString(MIN_GROUP_COUNT / 2))),
                    Map.of("sort", List.of("group")),
                    Map.of("search", List.of("1")))) {
                TableQuery query = TableQuery.parse(store, new QueryParameters(values, TableQuery.PARAMETER_NAMES));
                JsonMappers.EXACT.writeValueAsBytes(new TableReader(store, query).readTable());
            }
        }
    }

    @Override
    public void close() {
        scheduler.shutdownNow();
    }
}
