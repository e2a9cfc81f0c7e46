package io.eventd.audit.check;

import static java.nio.charset.StandardCharsets.US_ASCII;

import io.eventd.audit.scope.AuditCheckpoint;
import io.eventd.audit.scope.MetricVersionHistory;
import io.eventd.audit.scope.MetricVersionIndex;
import io.eventd.core.bytes.ByteReader;
import io.eventd.core.bytes.ByteWriter;
import io.eventd.core.config.Metric;
import io.eventd.core.result.MetricRecord;
import java.time.Duration;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import org.apache.kafka.common.header.Header;
import org.apache.kafka.common.header.Headers;
import org.jspecify.annotations.Nullable;

/**
 * Verifies the {@code ttl}, {@code keep}, {@code session}, {@code correction} and {@code window-generation} headers of results, without the
 * engine's codec. Records of eventd 0.1 have none of them, which is valid.
 */
final class ResultHeaderCheck {
    private final MetricVersionIndex histories;
    private final boolean hasLaterReplay;
    private final Map<String, String> expectedPolicies = new HashMap<>();
    private final Map<String, Integer> windowGenerations = new HashMap<>();

    /** @param policy the {@code ttl}, {@code keep} and {@code session} headers as text; empty if all are absent */
    record HeaderValues(String policy, boolean correction, long windowGeneration) {
        static HeaderValues of(Headers headers) {
            String policy =
                    formatHeader(headers, "ttl") + formatHeader(headers, "keep") + formatHeader(headers, "session");
            Header windowGeneration = headers.lastHeader("window-generation");
            String digits = windowGeneration == null || windowGeneration.value() == null
                    ? ""
                    : new String(windowGeneration.value(), US_ASCII);
            return new HeaderValues(
                    policy.strip(),
                    headers.lastHeader("correction") != null,
                    !digits.isEmpty() && digits.matches("-?\\d{1,9}") ? Long.parseLong(digits) : 0);
        }

        private static String formatHeader(Headers headers, String name) {
            Header header = headers.lastHeader(name);
            return header == null || header.value() == null
                    ? ""
                    : " " + name + "=" + new String(header.value(), US_ASCII);
        }

        static HeaderValues read(ByteReader row) {
            return new HeaderValues(row.readString(), row.readBoolean(), row.readSigned());
        }

        void write(ByteWriter row) {
            row.writeString(policy);
            row.writeBoolean(correction);
            row.writeSigned(windowGeneration);
        }

        boolean hasPolicy() {
            return !policy.isEmpty();
        }
    }

    ResultHeaderCheck(AuditCheckpoint auditCheckpoint) {
        histories = auditCheckpoint.histories();
        hasLaterReplay = auditCheckpoint.hasLaterReplay();
        for (MetricVersionHistory history : histories.all()) {
            if (history.isCurrent()) {
                expectedPolicies.put(history.metric().name(), formatPolicy(history));
                windowGenerations.put(
                        history.metric().name(), history.latestVersion().windowGeneration());
            }
        }
    }

    private static String formatPolicy(MetricVersionHistory history) {
        Metric metric = history.metric();
        Duration ttl = metric.ttl();
        String keep = metric.retentionModes().stream()
                .sorted()
                .map(mode -> mode.name().toLowerCase(Locale.ROOT))
                .collect(Collectors.joining(","));
        return "ttl=" + (ttl == null ? "never" : Long.toString(ttl.toMillis())) + " keep=" + keep
                + (history.hasSessions() ? " session=true" : "");
    }

    /** Checks only the current epoch, since a projector ignores the policy headers of earlier ones. */
    Optional<String> findPolicyError(ResultVersion version) {
        String expected = expectedPolicies.get(version.record().metric());
        if (expected == null
                || !version.headers().hasPolicy()
                || !isFromCurrentEpoch(version)
                || expected.equals(version.headers().policy())) {
            return Optional.empty();
        }
        return Optional.of("has the headers " + version.headers().policy() + ", expected " + expected);
    }

    /** Checks only the current epoch. The retraction of an upgrade has a lower value if its windows are obsolete. */
    Optional<String> findWindowGenerationError(ResultVersion version) {
        Integer expected = windowGenerations.get(version.record().metric());
        long actual = version.headers().windowGeneration();
        if (expected == null
                || !isFromCurrentEpoch(version)
                || (version.isUpgradeRetraction() ? actual <= expected : actual == expected)) {
            return Optional.empty();
        }
        return Optional.of("has the window generation " + actual + ", expected " + expected);
    }

    /** A replayed record has the headers of the epoch that commits it. */
    private boolean isFromCurrentEpoch(ResultVersion version) {
        return !hasLaterReplay && version.checkpoint() >= histories.getCurrentEpochFirstCheckpoint();
    }

    /**
     * Checks the cases that a result's own versions determine. The first version of a closed window may or may not be a
     * correction. Sessions are skipped, since whether one is a correction depends on the sessions that it replaces.
     *
     * @param previous the greatest earlier version of the same result
     */
    Optional<String> findCorrectionError(
            ResultVersion version, @Nullable ResultVersion previous, MetricVersionHistory history) {
        if (history.hasSessions()) {
            return Optional.empty();
        }
        if (version.headers().correction()) {
            return version.record().windowEnd() == null || !version.record().closed()
                    ? Optional.of("has the correction header, but no closed window")
                    : Optional.empty();
        }
        return previous != null && replacesClosedVersion(version, previous)
                ? Optional.of("replaces a closed version, but has no correction header")
                : Optional.empty();
    }

    /** Both must have policy headers: a replayed outbox of eventd 0.1 does not identify its corrections. */
    private boolean replacesClosedVersion(ResultVersion version, ResultVersion previous) {
        MetricRecord replaced = previous.record();
        return version.headers().hasPolicy()
                && previous.headers().hasPolicy()
                && !histories.isSuperseded(previous.checkpoint())
                && replaced.closed()
                && replaced.windowEnd() != null
                && replaced.generation() == version.record().generation()
                && replaced.events() > 0
                && replaced.events() < version.record().events();
    }
}
