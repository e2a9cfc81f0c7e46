package io.eventd.bench.endtoend;

import io.eventd.bench.environment.BenchmarkEnvironment;
import io.eventd.bench.environment.Measurements;
import io.eventd.bench.environment.ProcessResourceUsage;
import io.eventd.bench.environment.TemporaryPipeline;
import io.eventd.bench.report.MarkdownTable;
import io.eventd.bench.report.SampleStatistics;
import io.eventd.bench.workload.CardFeatures;
import io.eventd.bench.workload.Workload;
import io.eventd.core.FatalException;
import io.eventd.embedded.ChildProcess;
import io.eventd.redis.client.ResultReader;
import io.eventd.redis.store.RedisKeys;
import io.eventd.redis.store.ResultNamespace;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import org.apache.commons.io.file.PathUtils;
import org.jspecify.annotations.Nullable;

/**
 * Gives every card events in all horizons of the card features, and then lets one horizon after another expire for all
 * cards at once. It fails unless the results are right and minimal, and the state and Redis are empty at the end.
 */
public final class ExpiryBenchmark {
    private static final String HEAP_FLAG = "-Xmx1g";

    /** A job without groups still stores its progress in each key group, and its splits. */
    private static final long MAX_EMPTY_STATE_BYTES = 128 << 10;

    private static final String PAYLOAD_FORMAT = """
            {"payments10m":%d,"payments1h":%d,"spent1h":%s,"merchants1h":%2$d,\
            "payments24h":2,"spent24h":3,"largest24h":2}""";

    /** Each delay exceeds its horizon by at least one step. */
    private static final List<Phase> PHASES = List.of(
            new Phase("The payments are read", Duration.ZERO, PAYLOAD_FORMAT.formatted(2, 2, 3)),
            new Phase("They leave 10 minutes", Duration.ofMinutes(11), PAYLOAD_FORMAT.formatted(0, 2, 3)),
            new Phase("They leave the hour", Duration.ofMinutes(62), PAYLOAD_FORMAT.formatted(0, 0, null)),
            new Phase("They leave 24 hours", Duration.ofHours(25), null));

    private final BenchmarkEnvironment environment;
    private final RedisFixture redis;
    private final TemporaryPipeline temporaryPipeline;
    private final int cardCount;
    private final long paymentEndMillis =
            System.currentTimeMillis() - PHASES.getLast().delay().toMillis();

    /**
     * @param delay the as-of time minus the time of the last payment
     * @param payload that of every card at this time, or null if it is retracted
     */
    private record Phase(
            String description, Duration delay, @Nullable String payload) {}

    private ExpiryBenchmark(
            BenchmarkEnvironment environment, RedisFixture redis, TemporaryPipeline temporaryPipeline, int cardCount) {
        this.environment = environment;
        this.redis = redis;
        this.temporaryPipeline = temporaryPipeline;
        this.cardCount = cardCount;
    }

    /** Returns the report. */
    public static String measure(BenchmarkEnvironment environment, int cardCount) throws IOException {
        try (RedisFixture redis = new RedisFixture(environment);
                TemporaryPipeline temporaryPipeline = redis.target()
                        .createPipeline(
                                "topics: [in-cards], time: {field: eventTime}", Workload.TRAILING.metricsYaml());
                ExpiryInput input = new ExpiryInput(temporaryPipeline)) {
            return new ExpiryBenchmark(environment, redis, temporaryPipeline, cardCount).runPhases(input);
        }
    }

    private String runPhases(ExpiryInput input) throws IOException {
        System.err.println("Writing the payments of " + SampleStatistics.formatInteger(cardCount) + " cards...");
        input.writePayments(cardCount, paymentEndMillis);
        input.beginTransaction(getAsOfTime(PHASES.getFirst()));
        MarkdownTable table =
                new MarkdownTable("Phase", "Until Redis has it, s", "Results", "Peak RSS, MiB", "Redis keys");
        CardResultVerifier verifier = new CardResultVerifier(temporaryPipeline, cardCount);
        try (ChildProcess aggregator =
                        environment.launcher().startAggregator("aggregator", temporaryPipeline, HEAP_FLAG);
                ChildProcess projector = startCommand("projector", temporaryPipeline.file());
                ResultReader reader = ResultReader.open(temporaryPipeline.pipeline())) {
            for (int index = 0; index < PHASES.size(); index++) {
                Phase phase = PHASES.get(index);
                System.err.println(phase.description() + "...");
                if (index + 1 < PHASES.size()) {
                    input.beginTransaction(getAsOfTime(PHASES.get(index + 1)));
                }
                input.commitOldestTransaction();
                long startNanos = System.nanoTime();
                Measurements.waitUntil(aggregator, () -> {
                    Measurements.requireAlive(projector);
                    return reader.readAsOfTime(CardFeatures.METRIC).orElse(Long.MIN_VALUE) >= getAsOfTime(phase);
                });
                table.addRow(
                        phase.description(),
                        Measurements.secondsSince(startNanos),
                        SampleStatistics.formatInteger(verifier.verifyNewResults(phase.payload())),
                        ProcessResourceUsage.of(aggregator.pid()).peakResidentBytes() / SampleStatistics.MIB,
                        SampleStatistics.formatInteger(redis.commands().dbsize()));
                verifyRedis(reader, phase);
            }
            return "### Expiry\n\n%s cards, with `%s`. A savepoint at the end has %s bytes.\n\n%s"
                    .formatted(
                            SampleStatistics.formatInteger(cardCount),
                            HEAP_FLAG,
                            SampleStatistics.formatInteger(verifyEmptyState()),
                            table);
        }
    }

    private long getAsOfTime(Phase phase) {
        return paymentEndMillis + phase.delay().toMillis();
    }

    private ChildProcess startCommand(Object... arguments) {
        return environment.launcher().startEventd(arguments[0].toString(), temporaryPipeline.directory(), arguments);
    }

    private void verifyRedis(ResultReader reader, Phase phase) {
        long expectedCount = phase.payload() == null ? 0 : cardCount;
        RedisKeys keys = new RedisKeys(temporaryPipeline.pipeline().name());
        long indexedCount = reader.countGroups(CardFeatures.METRIC, ResultNamespace.CURRENT);
        long versionCount = redis.commands().hlen(keys.versionsKey(CardFeatures.METRIC, ResultNamespace.CURRENT));
        if (indexedCount != expectedCount || versionCount != expectedCount) {
            throw new FatalException("Redis has " + indexedCount + " groups in its index and " + versionCount
                    + " versions, and not " + expectedCount + ".");
        }
        if (expectedCount == 0) {
            int leftoverCount = redis.commands()
                    .keys(keys.resultKeyPrefix(CardFeatures.METRIC) + "*")
                    .size();
            if (leftoverCount > 0) {
                throw new FatalException("Redis still has " + leftoverCount + " results after all have expired.");
            }
        }
    }

    /** Returns the size of a savepoint. Unlike a checkpoint, it omits what RocksDB has deleted but not compacted. */
    private long verifyEmptyState() throws IOException {
        try (ChildProcess command =
                startCommand("savepoint", temporaryPipeline.file(), "--data", temporaryPipeline.dataDirectory())) {
            Measurements.waitForSuccessfulExit(command);
            long stateBytes = PathUtils.sizeOfDirectory(
                    Path.of(Files.readAllLines(command.getLogFile()).getLast()));
            if (stateBytes > MAX_EMPTY_STATE_BYTES) {
                throw new FatalException("The state has " + stateBytes + " bytes after every group has expired, and"
                        + " an empty one has at most " + MAX_EMPTY_STATE_BYTES + ".");
            }
            return stateBytes;
        }
    }
}
