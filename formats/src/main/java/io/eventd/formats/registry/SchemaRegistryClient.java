package io.eventd.formats.registry;

import io.eventd.core.RetriableException;
import io.eventd.core.config.RegistrySettings;
import io.eventd.core.event.SchemaPendingException;
import io.eventd.core.result.RejectedException;
import io.eventd.core.result.RejectionReason;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Looks schemas up on background threads, and caches the results. A failed lookup is repeated only when a caller asks
 * again and idle threads end, so the client needs no closing.
 */
public final class SchemaRegistryClient implements SchemaRegistry {
    private static final int MAX_CONCURRENT_REQUESTS = 8;
    private static final long REPLICATION_DELAY_MILLIS = 2000;
    private static final long MIN_BACKOFF_MILLIS = 250;
    private static final long MAX_BACKOFF_MILLIS = 4000;

    /** Short, because a producer may register the id at any time. */
    private static final long REJECTION_TTL_MILLIS = 1000;

    private static final long MAX_CACHE_BYTES = 16 << 20;
    private static final int LOOKUP_OVERHEAD_BYTES = 512;

    private static final Map<RegistrySettings, SchemaRegistry> SHARED_CLIENTS = new ConcurrentHashMap<>();

    private final String registryName;
    private final SchemaFetcher fetcher;
    private final UnknownIdPolicy unknownIdPolicy;
    private final LongSupplier clockMillis;
    private final ThreadPoolExecutor executor;

    /** In access order. This object's lock guards it, the fields below and the fields of each lookup. */
    private final Map<SchemaId, Lookup> lookups = new LinkedHashMap<>(16, 0.75f, true);

    private long cachedBytes;
    private long failureCount;
    private String lastFailure = "";

    private static final class Lookup {
        final SchemaId id;
        CompletableFuture<Boolean> attempt = CompletableFuture.completedFuture(true);
        long failureCountAtStart;
        long backoffMillis = MIN_BACKOFF_MILLIS;
        long sizeBytes = LOOKUP_OVERHEAD_BYTES;
        boolean wasRejected;

        /** Set when the rejection is first used, so that a caller that waited for it always gets it. */
        long rejectionExpiryMillis;

        @Nullable
        RegisteredSchema schema;

        @Nullable
        RejectedException rejection;

        @Nullable
        String failure;

        Lookup(SchemaId id) {
            this.id = id;
        }
    }

    /** Returns the client that all decoders of this process share, so that each schema is fetched once. */
    public static SchemaRegistry getShared(RegistrySettings settings) {
        return SHARED_CLIENTS.computeIfAbsent(
                settings,
                key -> new SchemaRegistryClient(
                        key, REPLICATION_DELAY_MILLIS, () -> TimeUnit.NANOSECONDS.toMillis(System.nanoTime())));
    }

    SchemaRegistryClient(RegistrySettings settings, long replicationDelayMillis, LongSupplier clockMillis) {
        this.clockMillis = clockMillis;
        registryName = "the schema registry at " + settings.url();
        fetcher = new SchemaFetcher(new RegistryHttpClient(settings));
        unknownIdPolicy = new UnknownIdPolicy(fetcher, replicationDelayMillis, clockMillis);
        executor = new ThreadPoolExecutor(
                MAX_CONCURRENT_REQUESTS,
                MAX_CONCURRENT_REQUESTS,
                1,
                TimeUnit.SECONDS,
                new LinkedBlockingQueue<>(),
                Thread.ofPlatform().name("eventd-registry").daemon().factory());
        executor.allowCoreThreadTimeOut(true);
    }

    @Override
    public synchronized RegisteredSchema getSchema(SchemaId id) {
        if (id instanceof SchemaId.Numeric(int value) && value < 0) {
            throw createUnknownIdError(id);
        }
        Lookup lookup = lookups.get(id);
        if (lookup == null) {
            lookup = new Lookup(id);
            lookups.put(id, lookup);
            addCachedBytes(lookup.sizeBytes);
        }
        if (lookup.schema != null) {
            return lookup.schema;
        }
        if (lookup.rejection != null) {
            long nowMillis = clockMillis.getAsLong();
            lookup.rejectionExpiryMillis = Math.min(lookup.rejectionExpiryMillis, nowMillis + REJECTION_TTL_MILLIS);
            if (nowMillis < lookup.rejectionExpiryMillis) {
                throw lookup.rejection;
            }
            lookup.rejection = null;
        }
        if (lookup.attempt.isDone()) {
            startAttempt(lookup);
        }
        throw new SchemaPendingException(
                id + " from " + registryName + (lookup.failure == null ? "" : ": " + lookup.failure),
                lookup.attempt,
                lookup.failure != null);
    }

    @Override
    public Optional<RegisteredSchema> fetchLatestSchema(String subject) {
        try {
            return fetcher.fetchLatestSchema(subject);
        } catch (RetriableException | RejectedException e) {
            throw new RetriableException(
                    "Cannot read the subject " + subject + " from " + registryName + ": " + e.getMessage() + ".");
        }
    }

    synchronized int getCachedIdCount() {
        return lookups.size();
    }

    private void startAttempt(Lookup lookup) {
        lookup.attempt = new CompletableFuture<>();
        lookup.failureCountAtStart = failureCount;
        boolean confirmsUnknown = lookup.wasRejected;
        executor.execute(() -> runRequest(lookup, confirmsUnknown));
    }

    private void runRequest(Lookup lookup, boolean confirmsUnknown) {
        try {
            if (skipAfterFailure(lookup)) {
                return;
            }
            if (confirmsUnknown) {
                unknownIdPolicy.verifyRegistry();
            }
            Optional<RegisteredSchema> schema = fetcher.fetchSchema(lookup.id);
            if (schema.isPresent()) {
                completeWithSchema(lookup, schema.get());
            } else if (confirmsUnknown) {
                completeWithRejection(lookup, createUnknownIdError(lookup.id));
            } else {
                long delayMillis = unknownIdPolicy.getConfirmationDelayMillis(lookup.id);
                CompletableFuture.delayedExecutor(delayMillis, TimeUnit.MILLISECONDS, executor)
                        .execute(() -> runRequest(lookup, true));
            }
        } catch (RejectedException rejection) {
            completeWithRejection(lookup, rejection);
        } catch (RuntimeException failure) {
            completeWithFailure(
                    lookup,
                    failure instanceof RetriableException
                            ? String.valueOf(failure.getMessage())
                            : "the request failed with " + failure.getClass().getName());
        }
    }

    /** In an outage, each queued lookup would otherwise hold a thread until its own timeout. */
    private synchronized boolean skipAfterFailure(Lookup lookup) {
        boolean isSkipped = failureCount - lookup.failureCountAtStart >= MAX_CONCURRENT_REQUESTS;
        if (isSkipped) {
            scheduleRetry(lookup, lastFailure);
        }
        return isSkipped;
    }

    private synchronized void completeWithSchema(Lookup lookup, RegisteredSchema schema) {
        unknownIdPolicy.recordKnown(lookup.id);
        lookup.schema = schema;
        if (lookup.equals(lookups.get(lookup.id))) {
            long textBytes = schema.text().length()
                    + schema.textByReferenceName().values().stream()
                            .mapToLong(String::length)
                            .sum();
            lookup.sizeBytes += textBytes;
            addCachedBytes(textBytes);
        }
        lookup.attempt.complete(true);
    }

    private synchronized void completeWithRejection(Lookup lookup, RejectedException rejection) {
        if (!lookup.wasRejected) {
            unknownIdPolicy.recordUnknown();
        }
        lookup.wasRejected = true;
        lookup.rejection = rejection;
        lookup.rejectionExpiryMillis = Long.MAX_VALUE;
        lookup.failure = null;
        lookup.attempt.complete(true);
    }

    private synchronized void completeWithFailure(Lookup lookup, String failure) {
        failureCount++;
        lastFailure = failure;
        scheduleRetry(lookup, failure);
    }

    private void scheduleRetry(Lookup lookup, String failure) {
        lookup.failure = failure;
        lookup.wasRejected = false;
        lookup.attempt = lookup.attempt.completeOnTimeout(false, lookup.backoffMillis, TimeUnit.MILLISECONDS);
        lookup.backoffMillis = Math.min(MAX_BACKOFF_MILLIS, 2 * lookup.backoffMillis);
    }

    /** Evicts the least recently used lookups, but never the last one, whose caller has yet to read it. */
    private void addCachedBytes(long sizeBytes) {
        cachedBytes += sizeBytes;
        for (Iterator<Lookup> eldest = lookups.values().iterator();
                cachedBytes > MAX_CACHE_BYTES && lookups.size() > 1; ) {
            cachedBytes -= eldest.next().sizeBytes;
            eldest.remove();
        }
    }

    private static RejectedException createUnknownIdError(SchemaId id) {
        return new RejectedException(RejectionReason.UNKNOWN_SCHEMA, "the registry has no " + id);
    }
}
