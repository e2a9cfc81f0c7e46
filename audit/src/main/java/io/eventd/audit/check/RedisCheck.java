package io.eventd.audit.check;

import io.eventd.audit.check.RedisKeyVersion.Origin;
import io.eventd.audit.report.AuditReportBuilder;
import io.eventd.audit.report.CheckResult;
import io.eventd.audit.report.CheckResult.Match;
import io.eventd.audit.report.CheckResult.Mismatch;
import io.eventd.audit.report.Discrepancy.CheckedOutput;
import io.eventd.audit.report.Discrepancy.Kind;
import io.eventd.audit.report.UnverifiableReason;
import io.eventd.audit.scope.AuditOptions;
import io.eventd.audit.scope.RetainedOffsetRanges;
import io.eventd.audit.sort.PeekingIterator;
import java.time.Instant;
import java.util.OptionalLong;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Compares each Redis key with the records that write it. A key must match the newest record known to be applied, or a
 * newer one.
 */
public final class RedisCheck {
    private static final long EXPIRY_TOLERANCE_MILLIS = 1000;
    private static final Pattern WINDOW_KEY = Pattern.compile("[^:]*:metrics:[^:]*:(-?\\d{1,18}):");
    private static final Pattern COMPACTED_KEY = Pattern.compile(
            "[^:]*:metrics:[^:]*:(" + ExpectedRedisWrites.TOTAL + "|" + ExpectedRedisWrites.CURRENT + "):");

    private final RedisSnapshot snapshot;
    private final long retentionBound;
    private final AuditOptions options;

    /** @param retentionBound the records of windows that start at or before this time may have been deleted */
    public RedisCheck(RedisSnapshot snapshot, long retentionBound, AuditOptions options) {
        this.snapshot = snapshot;
        this.retentionBound = retentionBound;
        this.options = options;
    }

    public void run(AuditReportBuilder reportBuilder) {
        PeekingIterator<RedisKeyVersion> versions = new PeekingIterator<>(snapshot.sorter(), RedisKeyVersion::read);
        while (versions.hasNext()) {
            String key = versions.peek().key();
            CheckResult checkResult = verifyKey(key, versions);
            if (options.isFullRange() || parseWindowStart(key).stream().anyMatch(options::containsTime)) {
                reportBuilder.recordResult(CheckedOutput.REDIS, () -> key, checkResult);
            }
        }
    }

    private CheckResult verifyKey(String key, PeekingIterator<RedisKeyVersion> versions) {
        RedisKeyVersion actual = null;
        // SCAN may return a key more than once.
        while (versions.hasNext(next -> next.key().equals(key) && next.origin() == Origin.SCANNED)) {
            actual = versions.next();
        }
        RedisKeyVersion applied = null;
        boolean pending = false;
        boolean lagging = false;
        CheckResult checkResult = compare(null, actual);
        while (versions.hasNext(next -> next.key().equals(key))) {
            RedisKeyVersion write = versions.next();
            CheckResult comparison = compare(write, actual);
            // The stored version that rejects older records expires with the key.
            boolean replacesOlder = write.origin() == Origin.APPLIED && !mayHaveExpired(write);
            if (replacesOlder || !(comparison instanceof Mismatch)) {
                checkResult = comparison;
                lagging = false;
            } else {
                lagging |= write.origin() != Origin.AFTER_CHECKPOINT;
            }
            applied = write.origin() == Origin.APPLIED ? write : applied;
            pending |= write.origin() != Origin.APPLIED;
        }
        if (checkResult instanceof Mismatch) {
            return mayLackRecords(key, applied, pending)
                    ? new CheckResult.Unverifiable(UnverifiableReason.OUTPUT_DELETED)
                    : checkResult;
        }
        // A key that may lag behind the audited checkpoint is neither wrong nor verified.
        return lagging ? Match.ABSENT : checkResult;
    }

    /** Returns true if the record that wrote {@code key} may have been deleted from its topic. */
    private boolean mayLackRecords(String key, @Nullable RedisKeyVersion applied, boolean pending) {
        if (COMPACTED_KEY.matcher(key).lookingAt()) {
            return applied == null && pending;
        }
        OptionalLong start = parseWindowStart(key);
        if (start.isPresent()) {
            return applied == null && start.getAsLong() <= retentionBound;
        }
        return retentionBound != RetainedOffsetRanges.NONE_DELETED
                && (applied == null || applied.windowStart() <= retentionBound);
    }

    private CheckResult compare(@Nullable RedisKeyVersion write, @Nullable RedisKeyVersion actual) {
        if (write == null || write.value() == null) {
            return actual == null
                    ? Match.ABSENT
                    : new Mismatch(
                            Kind.EXTRA,
                            "it contains " + actual.value()
                                    + (write == null ? ", which matches no committed result" : ", but was retracted"));
        }
        if (actual == null) {
            return mayHaveExpired(write) ? Match.ABSENT : new Mismatch(Kind.MISSING, "expected " + write.value());
        }
        if (!write.value().equals(actual.value())) {
            return CheckResult.ofWrongValue(write.value(), String.valueOf(actual.value()));
        }
        return write.expiresAt() == RedisKeyVersion.UNKNOWN_EXPIRY
                        || Math.abs(write.expiresAt() - actual.expiresAt()) <= EXPIRY_TOLERANCE_MILLIS
                ? Match.VERIFIED
                : new Mismatch(
                        Kind.WRONG_TTL,
                        "it should expire " + formatExpiry(write) + ", and expires " + formatExpiry(actual));
    }

    private boolean mayHaveExpired(RedisKeyVersion write) {
        return write.expiresAt() <= snapshot.scanEndMillis() + EXPIRY_TOLERANCE_MILLIS;
    }

    private static String formatExpiry(RedisKeyVersion version) {
        return version.expiresAt() == RedisKeyVersion.NO_EXPIRY
                ? "never"
                : "at " + Instant.ofEpochMilli(version.expiresAt());
    }

    private static OptionalLong parseWindowStart(String key) {
        Matcher matcher = WINDOW_KEY.matcher(key);
        return matcher.lookingAt() ? OptionalLong.of(Long.parseLong(matcher.group(1))) : OptionalLong.empty();
    }
}
