package io.eventd.cli.inspect;

import io.eventd.cli.terminal.DisplayFormats;
import io.eventd.cli.terminal.TableFormatter;
import io.eventd.core.config.Metric;
import io.eventd.core.config.WindowSpec;
import io.eventd.core.plan.MetricNode;
import io.eventd.core.plan.PipelinePlan;
import io.eventd.kafka.status.MetricStatus;
import io.eventd.kafka.status.PipelineStatus;
import io.eventd.kafka.status.PipelineStatus.PartitionStatus;
import io.eventd.kafka.status.SourceStatus;
import io.eventd.kafka.status.StreamStatus;
import io.eventd.kafka.status.WatermarkBlocker;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Formats a pipeline's status for {@code eventd status}. */
public final class StatusFormatter {
    private final PipelineStatus status;
    private final ZoneId zone;
    private final Map<String, ZoneId> zoneByMetric;
    private final Set<String> trailingMetrics;

    private StatusFormatter(PipelineStatus status, PipelinePlan plan) {
        this.status = status;
        zone = plan.sources().getFirst().time().zone();
        zoneByMetric = plan.findZoneByMetric();
        trailingMetrics = plan.metrics().stream()
                .map(MetricNode::metric)
                .filter(metric -> metric.window() instanceof WindowSpec.Trailing)
                .map(Metric::name)
                .collect(Collectors.toSet());
    }

    /** Takes only the time zones and the window types from {@code plan}. */
    public static List<String> formatStatus(PipelineStatus status, PipelinePlan plan) {
        return new StatusFormatter(status, plan).formatLines();
    }

    private List<String> formatLines() {
        List<String> lines = new ArrayList<>();
        lines.add("Aggregator  " + formatAggregator());
        lines.add("Read        " + EventCountersFormatter.formatCounters(status.counters()));
        if (status.sources().size() == 1) {
            lines.add("Stream time " + formatStreamTime(status.streamTime()));
        } else {
            status.sources()
                    .forEach(source -> lines.add("Source      " + source.name() + ": lag "
                            + DisplayFormats.formatCount(source.lag(), "record") + ", stream time "
                            + formatStreamTime(source.streamTime())));
        }
        status.streams().forEach(stream -> lines.add("Stream      " + formatStream(stream)));
        status.metrics().stream()
                .filter(metric -> trailingMetrics.contains(metric.name()))
                .forEach(metric -> lines.add("Trailing    " + formatTrailingMetric(metric)));
        status.backfills().forEach(backfill -> lines.add("Backfill    " + backfill.describe()));
        lines.add("Projector   " + formatProjector());
        status.targets().forEach(target -> lines.add("Target      " + target.describe()));
        lines.add("");
        TableFormatter table = new TableFormatter(
                List.of("partition", "lag", "stream time (" + DisplayFormats.formatZone(zone) + ")", ""), lines::add);
        for (PartitionStatus partition : status.partitions()) {
            table.addRow(List.of(
                    partition.formatName(),
                    DisplayFormats.formatNumber(partition.lag()),
                    formatTime(partition.streamTime()),
                    partition.idle() ? "idle" : ""));
        }
        table.flush();
        lines.add("");
        lines.addAll(formatWatermarkBlockers());
        Objects.requireNonNullElse(status.laggingMetrics(), Map.<String, Long>of())
                .forEach((metric, watermark) -> lines.add(formatLaggingMetric(metric, watermark)));
        Objects.requireNonNullElse(status.firstWindowStarts(), Map.<String, Long>of())
                .forEach((metric, start) -> lines.add("The first complete window of " + metric + " starts at "
                        + formatMetricTime(metric, start) + ". Earlier ones may lack events, and are not computed."));
        if (status.counters().countDeadLetters() > 0) {
            lines.add("`eventd dead-letters` shows why events were rejected.");
        }
        status.warnings().forEach(warning -> lines.add("Warning: " + warning));
        return lines.stream().map(DisplayFormats::escapeControlCharacters).toList();
    }

    private String formatAggregator() {
        Long committedAt = status.committedAt();
        long inputLag =
                status.partitions().stream().mapToLong(PartitionStatus::lag).sum();
        String lag = "lag " + DisplayFormats.formatCount(inputLag, "record");
        if (committedAt == null) {
            return "no checkpoint yet, " + lag;
        }
        return (status.hasRecentCheckpoint() ? "running" : "STOPPED or stalled") + ", last checkpoint "
                + DisplayFormats.formatDuration(status.observedAt() - committedAt) + " ago, " + lag;
    }

    private String formatStreamTime(@Nullable Long streamTime) {
        return streamTime == null
                ? "not started"
                : formatTime(streamTime) + ", " + DisplayFormats.formatDuration(status.observedAt() - streamTime)
                        + " behind the wall clock";
    }

    private String formatTrailingMetric(MetricStatus metric) {
        Long asOf = metric.watermark();
        return metric.name() + ": " + (asOf == null ? "not published yet" : "as of " + formatStreamTime(asOf));
    }

    private String formatLaggingMetric(String metric, long watermark) {
        return "The output of " + metric + " is behind: "
                + (trailingMetrics.contains(metric)
                        ? "some of its changed groups wait for a later checkpoint."
                        : "it has published the windows that end by " + formatMetricTime(metric, watermark)
                                + ", and later ones that have closed follow in order.");
    }

    private String formatStream(StreamStatus stream) {
        Long lookupMisses = stream.lookupMisses();
        return stream.name() + ", " + stream.step() + ": "
                + (stream.watermark() == null ? "" : "emitted through " + formatTime(stream.watermark()) + ", ")
                + "waits for " + stream.blocker().describeSubject()
                + (lookupMisses == null
                        ? ""
                        : ", " + DisplayFormats.formatCount(lookupMisses, "lookup") + " found nothing");
    }

    private String formatProjector() {
        PipelineStatus.RedisStatus redis = status.redis();
        Long lag = redis.lag();
        if (lag == null) {
            return "unknown";
        }
        return "lag " + DisplayFormats.formatCount(lag, "record")
                + (redis.watermark() == null
                        ? ""
                        : ", Redis has every window that ends by " + formatTime(redis.watermark()));
    }

    /** With several sources, each line begins with the metrics that it applies to. */
    private List<String> formatWatermarkBlockers() {
        if (status.sources().size() == 1 || !status.hasRecentCheckpoint()) {
            return List.of(formatWatermarkBlocker(status.findWatermarkBlocker()));
        }
        Map<WatermarkBlocker, String> metricsByBlocker = new LinkedHashMap<>();
        status.metrics()
                .forEach(metric -> metricsByBlocker.merge(
                        metric.blocker(), metric.name(), (first, second) -> first + ", " + second));
        return metricsByBlocker.entrySet().stream()
                .map(entry -> "For " + entry.getValue() + ": " + formatWatermarkBlocker(entry.getKey()))
                .toList();
    }

    private String formatWatermarkBlocker(WatermarkBlocker blocker) {
        return switch (blocker.cause()) {
            case AGGREGATOR -> "No window closes until the aggregator commits a checkpoint. Its log shows the cause.";
            case MISSING_TOPIC -> "The source " + blocker.source() + " is not read until all its topics exist.";
            case NO_EVENTS -> "No event has arrived yet.";
            case PARTITION -> formatBlockingPartition(Objects.requireNonNull(blocker.partition()), getSource(blocker));
            case SILENT_INPUT ->
                "All input is read, and no partition has a recent event. Windows close when events resume, or by the wall clock once the partitions are idle.";
            case TABLE_SNAPSHOT -> "No window closes until the snapshot of the table " + blocker.source() + " is read.";
            case TABLE ->
                "Rows wait until the table " + blocker.source() + " is complete for their time. Its lag is "
                        + DisplayFormats.formatCount(getSource(blocker).lag(), "record") + ".";
            case WALL_CLOCK -> "All input is read and every partition is idle, so windows close by the wall clock.";
        };
    }

    private SourceStatus getSource(WatermarkBlocker blocker) {
        return status.sources().stream()
                .filter(source -> source.name().equals(blocker.source()))
                .findFirst()
                .orElseThrow();
    }

    private String formatBlockingPartition(PartitionStatus slowest, SourceStatus source) {
        String name = slowest.formatName() + (status.sources().size() == 1 ? "" : " of the source " + source.name());
        Long streamTime = slowest.streamTime();
        String description = streamTime == null
                ? name + " blocks the watermark, because no event has set its stream time."
                : name + " has the lowest stream time, and holds the watermark at "
                        + formatTime(streamTime - source.outOfOrderMillis()) + ".";
        return description
                + (slowest.lag() > 0
                        ? " Its lag is " + DisplayFormats.formatCount(slowest.lag(), "record") + "."
                        : " It has no lag, and stops blocking the watermark after "
                                + DisplayFormats.formatDuration(source.idleMillis())
                                + " with no event, or once no partition has had an event for "
                                + DisplayFormats.formatDuration(Math.max(1000, source.outOfOrderMillis())) + ".");
    }

    private String formatTime(@Nullable Long millis) {
        return millis == null ? "none" : DisplayFormats.formatTime(millis, zone);
    }

    /** Names the metric's zone if it is not that of the other times. */
    private String formatMetricTime(String metric, long millis) {
        ZoneId metricZone = zoneByMetric.getOrDefault(metric, zone);
        return DisplayFormats.formatTime(millis, metricZone)
                + (metricZone.equals(zone) ? "" : " " + DisplayFormats.formatZone(metricZone));
    }
}
