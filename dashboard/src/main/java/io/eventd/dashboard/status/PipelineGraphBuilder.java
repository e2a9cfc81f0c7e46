package io.eventd.dashboard.status;

import io.eventd.core.config.Metric;
import io.eventd.core.config.TargetConfig;
import io.eventd.dashboard.status.PipelineGraph.Edge;
import io.eventd.dashboard.status.PipelineGraph.Node;
import io.eventd.kafka.status.MetricStatus;
import io.eventd.kafka.status.PipelineStatus;
import io.eventd.kafka.status.SourceStatus;
import io.eventd.kafka.status.StreamStatus;
import io.eventd.kafka.status.TargetStatus;
import io.eventd.kafka.status.WatermarkBlocker;
import io.eventd.redis.store.StatusReport;
import io.eventd.redis.store.StreamOutline;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Builds the graph of the running pipeline from the projector's report. An instance is used once. */
public final class PipelineGraphBuilder {
    private static final String REDIS_ID = "target:redis";

    private final StatusReport report;
    private final PipelineStatus status;
    private final List<Node> nodes = new ArrayList<>();
    private final List<Edge> edges = new ArrayList<>();

    /** Sources and streams share one set of names. */
    private final Map<String, Upstream> upstreamsByName = new HashMap<>();

    private record Upstream(String id, Set<SourceStatus> sources) {}

    private PipelineGraphBuilder(StatusReport report) {
        this.report = report;
        status = report.status();
    }

    /** Takes the metrics that each target receives from {@code targets}, which are those of the pipeline file. */
    public static PipelineGraph buildGraph(@Nullable StatusReport report, List<TargetConfig> targets) {
        if (report == null) {
            return new PipelineGraph(List.of(), List.of());
        }
        PipelineGraphBuilder builder = new PipelineGraphBuilder(report);
        report.status().sources().forEach(builder::addSource);
        report.streams().forEach(builder::addStream);
        report.metrics().forEach(builder::addMetric);
        builder.addRedis();
        report.status().targets().forEach(target -> builder.addTarget(target, targets));
        return new PipelineGraph(builder.nodes, builder.edges);
    }

    private void addSource(SourceStatus source) {
        String id = "source:" + source.name();
        Set<SourceStatus> sources = Set.of(source);
        upstreamsByName.put(source.name(), new Upstream(id, sources));
        Optional<StreamStatus> table = listSteps(source.name()).stream().findFirst();
        WatermarkBlocker blocker =
                table.map(StreamStatus::blocker).orElseGet(() -> WatermarkBlocker.find(status, List.of(source)));
        nodes.add(new Node(
                id,
                table.isPresent() ? "table" : "source",
                source.name(),
                List.of("topics: " + String.join(", ", source.topics())),
                sumRates(sources),
                source.lag(),
                source.streamTime(),
                StatusResponse.describeBlocker(blocker),
                blocker.cause() == WatermarkBlocker.Cause.MISSING_TOPIC ? "One of its topics does not exist." : null));
    }

    /** A file may declare a stream before one that it reads. */
    private void addStream(StreamOutline stream) {
        if (upstreamsByName.containsKey(stream.name())) {
            return;
        }
        report.streams().stream()
                .filter(other ->
                        stream.inputs().stream().anyMatch(input -> input.name().equals(other.name())))
                .forEach(this::addStream);
        String id = "stream:" + stream.name();
        Set<SourceStatus> sources = connectInputs(id, stream.inputs());
        upstreamsByName.put(stream.name(), new Upstream(id, sources));
        List<StreamStatus> steps = listSteps(stream.name());
        List<String> details = new ArrayList<>(stream.steps());
        steps.stream()
                .filter(step -> step.lookupMisses() != null)
                .forEach(step ->
                        details.add(String.format(Locale.ROOT, "misses of %s: %,d", step.step(), step.lookupMisses())));
        nodes.add(new Node(
                id,
                "stream",
                stream.name(),
                details,
                sumRates(sources),
                sumLags(sources),
                steps.isEmpty() ? null : steps.getLast().watermark(),
                steps.isEmpty()
                        ? null
                        : StatusResponse.describeBlocker(steps.getLast().blocker()),
                null));
    }

    private void addMetric(Metric metric) {
        String id = "metric:" + metric.name();
        Set<SourceStatus> sources = connectInputs(
                id,
                metric.from().stream()
                        .map(name -> new StreamOutline.Input(name, null))
                        .toList());
        Optional<MetricStatus> metricStatus = status.metrics().stream()
                .filter(candidate -> candidate.name().equals(metric.name()))
                .findFirst();
        nodes.add(new Node(
                id,
                "metric",
                metric.name(),
                metric.by().isEmpty() ? List.of() : List.of("by " + String.join(", ", metric.by())),
                sumRates(sources),
                sumLags(sources),
                metricStatus.map(MetricStatus::watermark).orElse(null),
                metricStatus
                        .map(MetricStatus::blocker)
                        .map(StatusResponse::describeBlocker)
                        .orElse(null),
                status.backfills().stream()
                        .filter(backfill -> backfill.metrics().contains(metric.name()))
                        .map(backfill -> "Backfill of " + backfill.describe() + ".")
                        .findFirst()
                        .orElse(null)));
    }

    private void addRedis() {
        PipelineStatus.RedisStatus redis = status.redis();
        nodes.add(new Node(
                REDIS_ID,
                "target",
                "redis",
                List.of(),
                report.flow().redisRate(),
                redis.lag(),
                redis.watermark(),
                report.flow().redisBehind() ? "Waits for the projector to catch up." : null,
                redis.error()));
        connectMetrics(REDIS_ID, _ -> true);
    }

    private void addTarget(TargetStatus target, List<TargetConfig> configs) {
        // The prefix differs from that of Redis, because a target may have the name redis too.
        String id = "targets:" + target.name();
        nodes.add(new Node(
                id,
                "target",
                target.name(),
                listDetails(target),
                report.flow().targetRates().get(target.name()),
                target.lag(),
                null,
                target.failing() ? "Waits for the target to accept a retry." : null,
                target.failing() ? target.lastError() : null));
        connectMetrics(
                id,
                metric -> configs.stream()
                        .filter(config -> config.name().equals(target.name()))
                        .allMatch(config -> config.includesMetric(metric)));
    }

    /** The error of a failing target is the node's problem instead. */
    private static List<String> listDetails(TargetStatus target) {
        List<String> details = new ArrayList<>(List.of(target.type()));
        if (target.rejectedCount() > 0) {
            details.add(String.format(Locale.ROOT, "rejected results: %,d", target.rejectedCount()));
        }
        if (!target.failing()) {
            target.describeLastError().ifPresent(details::add);
        }
        return details;
    }

    private void connectMetrics(String targetId, Predicate<String> isReceived) {
        report.metrics().stream()
                .map(Metric::name)
                .filter(isReceived)
                .forEach(metric -> edges.add(new Edge("metric:" + metric, targetId, null)));
    }

    /** Adds an edge from each input, and returns the sources whose events become the rows of the node {@code id}. */
    private Set<SourceStatus> connectInputs(String id, List<StreamOutline.Input> inputs) {
        Set<SourceStatus> sources = new HashSet<>();
        for (StreamOutline.Input input : inputs) {
            Upstream upstream = upstreamsByName.get(input.name());
            if (upstream != null) {
                edges.add(new Edge(upstream.id(), id, input.step()));
                if (input.step() == null) {
                    sources.addAll(upstream.sources());
                }
            }
        }
        return sources;
    }

    private List<StreamStatus> listSteps(String name) {
        return status.streams().stream()
                .filter(step -> step.name().equals(name))
                .toList();
    }

    private @Nullable Double sumRates(Set<SourceStatus> sources) {
        return sources.stream()
                .flatMap(source -> Stream.ofNullable(report.flow().sourceRates().get(source.name())))
                .reduce(Double::sum)
                .orElse(null);
    }

    private static long sumLags(Set<SourceStatus> sources) {
        return sources.stream().mapToLong(SourceStatus::lag).sum();
    }
}
