package io.eventd.redis.store;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.annotation.JsonProperty;
import com.fasterxml.jackson.annotation.JsonSetter;
import com.fasterxml.jackson.annotation.Nulls;
import io.eventd.core.VersionedJson;
import io.eventd.core.config.Metric;
import io.eventd.core.config.TimeSettings;
import io.eventd.core.journal.DefinitionEpoch;
import io.eventd.core.journal.DefinitionHistory;
import io.eventd.core.plan.PipelinePlan;
import io.eventd.core.result.DeadLetter;
import io.eventd.core.result.RejectionReason;
import io.eventd.core.stored.StoredMetric;
import io.eventd.core.stored.StoredTimeSettings;
import io.eventd.kafka.status.PipelineStatus;
import java.time.ZoneId;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/**
 * The value of {@code <name>:status}: the pipeline's status from Kafka, for clients that read only Redis.
 *
 * @param storedTime the time settings of the first source
 * @param zoneByMetric null in a report that eventd 0.1 wrote
 * @param storedMetrics the definitions that are running
 * @param deadLetters the most recent dead letters, newest first
 * @param totalStartTimes by name, for the running totals that lack earlier events, the time from which they have all
 * @param flow absent from a report that eventd 0.1 wrote
 */
public record StatusReport(
        @JsonProperty("format") int format,
        @JsonProperty("status") PipelineStatus status,
        @JsonProperty("time") StoredTimeSettings storedTime,
        @JsonProperty("zones") @Nullable Map<String, ZoneId> zoneByMetric,
        @JsonProperty("metrics") List<StoredMetric> storedMetrics,
        @JsonProperty("deadLetters") List<DeadLetterSummary> deadLetters,

        @JsonProperty("streams") @JsonSetter(nulls = Nulls.AS_EMPTY)
        List<StreamOutline> streams,

        @JsonProperty("totalsSince") @JsonSetter(nulls = Nulls.AS_EMPTY)
        Map<String, Long> totalStartTimes,

        @JsonProperty("flow") FlowReport flow) {
    private static final int FORMAT = 1;

    public StatusReport {
        flow = Objects.requireNonNullElse(flow, FlowReport.EMPTY);
    }

    /** A dead letter, with the first bytes of its event as text. */
    public record DeadLetterSummary(
            @JsonProperty("reason") RejectionReason reason,
            @JsonProperty("detail") String detail,
            @JsonProperty("metrics") List<String> metrics,
            @JsonProperty("topic") String topic,
            @JsonProperty("partition") int partition,
            @JsonProperty("offset") long offset,
            @JsonProperty("timestamp") long timestamp,
            @JsonProperty("excerpt") String excerpt) {
        private static final int EXCERPT_BYTES = 400;

        public static DeadLetterSummary of(DeadLetter deadLetter) {
            byte[] event = deadLetter.getDisplayValue();
            String excerpt = new String(event, 0, Math.min(event.length, EXCERPT_BYTES), UTF_8);
            return new DeadLetterSummary(
                    deadLetter.reason(),
                    deadLetter.detail(),
                    deadLetter.metrics(),
                    deadLetter.topic(),
                    deadLetter.partition(),
                    deadLetter.offset(),
                    deadLetter.timestamp(),
                    event.length > EXCERPT_BYTES ? excerpt + "…" : excerpt);
        }
    }

    public static StatusReport of(
            PipelineStatus status,
            DefinitionHistory definitions,
            List<DeadLetterSummary> deadLetters,
            FlowReport flow) {
        DefinitionEpoch epoch = definitions.currentEpoch();
        PipelinePlan plan = PipelinePlan.of(epoch, epoch.currentMetricVersions());
        return new StatusReport(
                FORMAT,
                status,
                StoredTimeSettings.from(plan.sources().getFirst().time()),
                plan.findZoneByMetric(),
                plan.metrics().stream()
                        .map(node -> StoredMetric.from(node.metric()))
                        .toList(),
                deadLetters,
                epoch.streams().stream().map(StreamOutline::of).toList(),
                definitions.findTotalStartTimes(),
                flow);
    }

    public static StatusReport parse(String json) {
        JsonNode tree = JsonMapper.shared().readTree(json);
        return VersionedJson.read(tree, FORMAT, "The status in Redis", StatusReport.class);
    }

    public TimeSettings time() {
        return storedTime.toDomain();
    }

    public List<Metric> metrics() {
        return storedMetrics.stream().map(StoredMetric::toDomain).toList();
    }

    /** Returns the time from which a metric has its events or windows, or null if it has all of its input. */
    public @Nullable Long findStartTime(String metric) {
        Map<String, Long> windowStarts = Objects.requireNonNullElse(status.firstWindowStarts(), Map.of());
        return windowStarts.containsKey(metric) ? windowStarts.get(metric) : totalStartTimes.get(metric);
    }

    public String toJson() {
        return JsonMapper.shared().writeValueAsString(this);
    }
}
