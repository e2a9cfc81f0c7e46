package io.eventd.dashboard.prometheus;

import io.eventd.core.config.Metric;
import io.eventd.core.config.NamedExpression;
import io.eventd.core.config.WindowSpec;
import io.eventd.core.plan.PipelinePlan;
import io.eventd.core.result.GroupLabel;
import io.eventd.dashboard.prometheus.CurrentResultReader.CurrentResults;
import io.eventd.dashboard.prometheus.PrometheusNames.ValueName;
import io.eventd.dashboard.query.ResultRepository;
import io.eventd.dashboard.query.ResultRow;
import io.eventd.kafka.status.PipelineStatus;
import io.eventd.redis.client.Freshness;
import io.eventd.redis.store.ResultNamespace;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.OptionalLong;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/** Writes the gauges of one scrape. A stale metric has no result series, because Prometheus would take them for current. */
final class ResultExporter {
    private static final String RESULT_PREFIX = "eventd_result_";
    private static final String OPEN_WINDOW_PREFIX = "eventd_open_";
    private static final String NULL_LABEL = "(null)";
    private static final Pattern NULL_LIKE_TEXT = Pattern.compile("\\(+null\\)+");

    private final ResultRepository repository;
    private final ResultRepository.Catalog catalog;
    private final Map<ValueName, String> gaugeNames;
    private final GaugeWriter writer = new GaugeWriter();

    ResultExporter(ResultRepository repository) {
        this.repository = repository;
        catalog = repository.getRecentCatalog();
        gaugeNames = PrometheusNames.assignGaugeNames(catalog.metrics().stream()
                .flatMap(metric -> metric.values().stream().map(value -> new ValueName(metric.name(), value.name())))
                .toList());
    }

    /** @param liveStatus null if the whole pipeline is stale */
    String exportGauges(@Nullable PipelineStatus liveStatus) {
        PipelinePlan plan = PipelinePlan.of(repository.pipeline());
        for (Metric metric : catalog.metrics()) {
            Map<String, String> labelValues = createLabels();
            labelValues.put("metric", metric.name());
            String labels = GaugeWriter.formatLabels(labelValues);
            MetricProgress progress = liveStatus == null ? null : new MetricProgress(liveStatus, plan, metric.name());
            boolean isUp = progress != null && !progress.isBehind() && !isOutdatedTrailingMetric(metric);
            if (isUp) {
                long omittedCount = exportResults(metric, Objects.requireNonNull(progress));
                writer.addSample(
                        "eventd_results_omitted", "Results that this scrape left out.", labels, (double) omittedCount);
            }
            writer.addSample("eventd_results_up", "1 if the metric's results are current.", labels, isUp ? 1 : 0);
        }
        return writer.toText();
    }

    private boolean isOutdatedTrailingMetric(Metric metric) {
        return metric.window() instanceof WindowSpec.Trailing
                && repository
                                .evaluateAsOfTime(repository
                                        .redis()
                                        .readAsOfTime(metric.name())
                                        .orElse(null))
                                .freshness()
                        != Freshness.LIVE;
    }

    /** Returns the number of results that were omitted. */
    private long exportResults(Metric metric, MetricProgress progress) {
        OptionalLong watermark = repository.redis().readWatermark(metric.name());
        if (metric.window().hasBounds() && watermark.isEmpty()) {
            return 0;
        }
        long closedTime = progress.computeClosedTime(watermark.orElse(0));
        return switch (metric.window()) {
            case WindowSpec.Total _ ->
                writeRows(RESULT_PREFIX, metric, createReader(metric).readAll(ResultNamespace.TOTAL));
            case WindowSpec.Trailing _ ->
                writeRows(RESULT_PREFIX, metric, createReader(metric).readAll(ResultNamespace.CURRENT));
            case WindowSpec.Session session ->
                writeRows(RESULT_PREFIX, metric, createReader(metric).readSessions(session, closedTime));
            // The open window has its own gauges, because its counts restart from zero, which would resolve an alert.
            case WindowSpec.Fixed _, WindowSpec.Calendar _ ->
                writeRows(RESULT_PREFIX, metric, createReader(metric).readClosedWindow(closedTime))
                        + (metric.live()
                                ? writeRows(
                                        OPEN_WINDOW_PREFIX,
                                        metric,
                                        createReader(metric).readOpenWindow(closedTime))
                                : 0);
        };
    }

    /** Returns the number of results that were omitted. */
    private long writeRows(String prefix, Metric metric, CurrentResults results) {
        Map<String, String> labelNames = PrometheusNames.assignLabelNames(metric.by());
        long omittedCount = results.omittedCount();
        for (ResultRow row : results.rows()) {
            List<@Nullable String> fields =
                    metric.by().isEmpty() ? List.of() : GroupLabel.parseFields(row.dimensionValue());
            if (fields.size() != metric.by().size()) {
                // The entry of a ranking whose `by` has changed, and whose `per` has not.
                omittedCount++;
                continue;
            }
            Map<String, String> labels = createLabels();
            for (int index = 0; index < fields.size(); index++) {
                labels.put(labelNames.get(metric.by().get(index)), formatLabelValue(fields.get(index)));
            }
            writeValues(prefix, metric, row, GaugeWriter.formatLabels(labels));
        }
        return omittedCount;
    }

    private void writeValues(String prefix, Metric metric, ResultRow row, String labels) {
        for (NamedExpression expression : metric.values()) {
            ValueName name = new ValueName(metric.name(), expression.name());
            JsonNode value = row.payload().path(expression.name());
            if (value.isNumber() || value.isBoolean()) {
                double number = value.isNumber() ? value.decimalValue().doubleValue() : value.asBoolean() ? 1 : 0;
                writer.addSample(prefix + gaugeNames.get(name), name.toString(), labels, number);
            }
        }
    }

    /** Two groups with equal labels would be one series, so text that looks like null gets another pair of parentheses. */
    private static String formatLabelValue(@Nullable String field) {
        if (field == null) {
            return NULL_LABEL;
        }
        return NULL_LIKE_TEXT.matcher(field).matches() ? "(" + field + ")" : field;
    }

    private Map<String, String> createLabels() {
        return new LinkedHashMap<>(Map.of("pipeline", catalog.pipeline()));
    }

    private CurrentResultReader createReader(Metric metric) {
        return new CurrentResultReader(repository.redis(), metric);
    }
}
