package io.eventd.audit;

import static io.eventd.audit.AuditFixture.HEALTHY;
import static io.eventd.audit.AuditFixture.HOUR;
import static io.eventd.audit.AuditFixture.T0;
import static io.eventd.audit.AuditFixture.findHourlyResult;
import static io.eventd.audit.OutputCopies.auditWithProjector;
import static io.eventd.audit.OutputCopies.findLastRecord;
import static io.eventd.audit.OutputCopies.summarizeDiscrepancies;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.eventd.audit.OutputCopies.OutputRecord;
import io.eventd.audit.report.AuditReport;
import io.eventd.audit.report.Discrepancy.CheckedOutput;
import io.eventd.audit.report.Discrepancy.Kind;
import io.eventd.audit.report.UnverifiableReason;
import io.eventd.audit.scope.AuditOptions;
import io.eventd.core.FatalException;
import io.eventd.core.config.Pipeline;
import io.eventd.kafka.KafkaClientFactory;
import io.eventd.kafka.KafkaFutures;
import io.lettuce.core.RedisClient;
import io.lettuce.core.SetArgs;
import io.lettuce.core.api.sync.RedisCommands;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.RecordsToDelete;
import org.apache.kafka.common.TopicPartition;
import org.junit.jupiter.api.Test;

/** The auditor reports each kind of corruption, without false positives. */
class CorruptionDetectionTest {
    private static final AuditOptions NO_WAIT = AuditOptions.defaults().withTimeout(Duration.ZERO);

    @Test
    void verifiesAllOutputOfStoppedHealthyPipeline() {
        AuditReport report = Auditor.audit(HEALTHY, NO_WAIT);

        assertThat(report.discrepancies()).isEmpty();
        assertThat(report.unverifiableCounts()).isEmpty();
        assertThat(report.recordsRead()).isEqualTo(AuditFixture.EVENT_COUNT);
        assertThat(report.getVerifiedCount(CheckedOutput.RESULTS)).isEqualTo(100);
        assertThat(report.getVerifiedCount(CheckedOutput.DEAD_LETTERS)).isEqualTo(4);
        assertThat(report.getVerifiedCount(CheckedOutput.REDIS)).isEqualTo(100 + 11);
    }

    @Test
    void reportsCorruptedResults() {
        Pipeline pipeline = AuditFixture.copyWithCorruption("bad-results", output -> {
            output.remove(findHourlyResult(output, 0, "a"));
            output.add(findHourlyResult(output, 1, "a").copy());
            findHourlyResult(output, 2, "a").replace("{\"s\":20}", "{\"s\":21}");
            findHourlyResult(output, 3, "a").replace("\"events\":1", "\"events\":2");
            output.add(findHourlyResult(output, 4, "a")
                    .copy()
                    .replace("\"dimensionValue\":\"a\"", "\"dimensionValue\":\"x\""));
            output.add(findHourlyResult(output, 5, "a").copy().replace("true", "false"));
            OutputRecord wrongPartition =
                    findHourlyResult(output, 6, "a").copy().replace("true", "false");
            wrongPartition.partition = (wrongPartition.partition + 1) % 4;
            output.add(wrongPartition);
            findHourlyResult(output, 7, "a").replace("true", "false");
            output.add(findHourlyResult(output, 8, "a")
                    .copy()
                    .replace("" + (T0 + 9 * HOUR), "" + (T0 + 10 * HOUR))
                    .replace("" + (T0 + 8 * HOUR), "" + (T0 + 9 * HOUR)));
            output.add(findHourlyResult(output, 0, "b").copy().replace("hourly", "rare"));
            output.add(findHourlyResult(output, 1, "b")
                    .copy()
                    .replace("hourly", "rare")
                    .replace("{\"s\":11}", "null"));
            output.stream()
                    .filter(record -> record.topic.equals("-metrics") && record.json.contains("\"rare\""))
                    .forEach(record -> record.headers.put("keep", "windows"));
            findHourlyResult(output, 2, "b").replace("{\"s\":21}", "{\"s\":21,\"more\":1}");
            output.add(findHourlyResult(output, 3, "b")
                    .copy()
                    .replace("{\"s\":31}", "null")
                    .replace("\"generation\":1", "\"generation\":2"));
            findLastRecord(output, "\"all\"", "\"dimensionValue\":\"c\"").replace("{\"n\":10}", "{\"n\":9}");
            output.removeIf(record -> record.topic.equals("-totals") && record.json.contains("\"d\""));
        });

        assertThat(summarizeDiscrepancies(auditWithProjector(pipeline)))
                .containsExactlyInAnyOrder(
                        "RESULTS MISSING " + formatResultSubject("hourly", 0, "a"),
                        "RESULTS DUPLICATED " + formatResultSubject("hourly", 1, "a"),
                        "RESULTS WRONG " + formatResultSubject("hourly", 2, "a"),
                        "RESULTS WRONG " + formatResultSubject("hourly", 3, "a"),
                        "RESULTS EXTRA " + formatResultSubject("hourly", 4, "x"),
                        "RESULTS OUT_OF_ORDER " + formatResultSubject("hourly", 5, "a"),
                        "RESULTS SCATTERED " + formatResultSubject("hourly", 6, "a"),
                        "RESULTS WRONG " + formatResultSubject("hourly", 7, "a"),
                        "RESULTS CLOSED_EARLY " + formatResultSubject("hourly", 9, "a"),
                        "RESULTS EXTRA " + formatResultSubject("hourly", 9, "a"),
                        "RESULTS EXTRA " + formatResultSubject("rare", 0, "b"),
                        "RESULTS EXTRA " + formatResultSubject("rare", 1, "b"),
                        "RESULTS WRONG " + formatResultSubject("hourly", 2, "b"),
                        "RESULTS MISSING " + formatResultSubject("hourly", 3, "b"),
                        "RESULTS WRONG all, total, group c",
                        "RESULTS MISSING all, total, group d");
        assertThat(summarizeDiscrepancies(Auditor.audit(pipeline, createHourRange(2, 3))))
                .containsExactly(
                        "RESULTS WRONG " + formatResultSubject("hourly", 2, "a"),
                        "RESULTS WRONG " + formatResultSubject("hourly", 2, "b"));
    }

    @Test
    void reportsCorruptedDeadLettersCountersAndStreamTimes() {
        Pipeline pipeline = AuditFixture.copyWithCorruption("bad-letters", output -> {
            output.remove(findLastRecord(output, "\"offset\":100"));
            output.add(findLastRecord(output, "\"offset\":101").copy());
            output.add(findLastRecord(output, "\"offset\":101").copy().replace("\"offset\":101", "\"offset\":25"));
            findLastRecord(output, "\"offset\":102").replace("malformed", "late");
            findLastRecord(output, "\"offset\":103").replace("\"rare\",", "");
            for (OutputRecord record : output) {
                record.json = record.json
                        .replace("\"counted\":100", "\"counted\":101")
                        .replace("\"clock\":" + (T0 + 99 * HOUR / 10), "\"clock\":" + (T0 + 10 * HOUR));
            }
        });

        assertThat(summarizeDiscrepancies(auditWithProjector(pipeline)))
                .containsExactlyInAnyOrder(
                        "DEAD_LETTERS MISSING shop-in:0:100",
                        "DEAD_LETTERS DUPLICATED shop-in:0:101",
                        "DEAD_LETTERS EXTRA shop-in:0:25",
                        "DEAD_LETTERS WRONG shop-in:0:102",
                        "DEAD_LETTERS WRONG shop-in:0:103",
                        "JOURNAL WRONG dead letters",
                        "JOURNAL WRONG events read",
                        "JOURNAL WRONG count of counted",
                        "JOURNAL WRONG stream time of shop-in-0");
        assertThat(summarizeDiscrepancies(Auditor.audit(pipeline, createHourRange(2, 3))))
                .contains("DEAD_LETTERS EXTRA shop-in:0:25")
                .noneMatch(line -> line.contains(":10"));
    }

    @Test
    void reportsCorruptedRedisKeys() {
        Pipeline pipeline = AuditFixture.copyWithCorruption("bad-keys", output -> {});
        assertThat(Auditor.audit(pipeline, NO_WAIT).getDiscrepancyCount(CheckedOutput.REDIS, Kind.BEHIND))
                .isPositive();
        assertThat(auditWithProjector(pipeline).discrepancies()).isEmpty();
        String keyPrefix = "bad-keys:metrics:";
        String firstWindowPrefix = keyPrefix + "hourly:" + T0 + ":";

        withRedis(pipeline, redis -> {
            redis.set(firstWindowPrefix + "a", "{\"s\":7}", SetArgs.Builder.keepttl());
            redis.del(
                    firstWindowPrefix + "b",
                    firstWindowPrefix + "e",
                    keyPrefix + "all:total:a",
                    keyPrefix + "hourly:latest:c");
            redis.persist(firstWindowPrefix + "c");
            redis.expire(firstWindowPrefix + "d", 600);
            redis.lpush(firstWindowPrefix + "e", "a list");
            redis.set(firstWindowPrefix + "nobody", "{\"s\":1}");
            redis.set(keyPrefix + "hourly:latest", "{\"s\":79}");
            redis.set(
                    keyPrefix + "hourly:latest:a", redis.get(keyPrefix + "hourly:latest:b"), SetArgs.Builder.keepttl());
            redis.set(keyPrefix + "all:total:b", "{\"n\":9}");
            redis.expire(keyPrefix + "all:total:c", 600);
            redis.set(keyPrefix + "rare:latest", "{\"n\":1}");
        });

        assertThat(summarizeDiscrepancies(Auditor.audit(pipeline, NO_WAIT)))
                .containsExactlyInAnyOrder(
                        "REDIS WRONG " + firstWindowPrefix + "a",
                        "REDIS MISSING " + firstWindowPrefix + "b",
                        "REDIS WRONG_TTL " + firstWindowPrefix + "c",
                        "REDIS WRONG_TTL " + firstWindowPrefix + "d",
                        "REDIS WRONG " + firstWindowPrefix + "e",
                        "REDIS EXTRA " + firstWindowPrefix + "nobody",
                        "REDIS WRONG " + keyPrefix + "hourly:latest",
                        "REDIS WRONG " + keyPrefix + "hourly:latest:a",
                        "REDIS MISSING " + keyPrefix + "hourly:latest:c",
                        "REDIS MISSING " + keyPrefix + "all:total:a",
                        "REDIS WRONG " + keyPrefix + "all:total:b",
                        "REDIS WRONG_TTL " + keyPrefix + "all:total:c",
                        "REDIS EXTRA " + keyPrefix + "rare:latest");
        assertThat(Auditor.audit(pipeline, createHourRange(1, 5)).discrepancies())
                .isEmpty();
    }

    @Test
    void acceptsResultsWithoutPolicyHeaders() {
        Pipeline pipeline = AuditFixture.copyWithCorruption("no-headers", output -> {
            assertThat(findHourlyResult(output, 0, "a").headers).containsKeys("ttl", "keep");
            output.forEach(record -> record.headers.keySet().retainAll(List.of("checkpoint")));
        });

        AuditReport report = auditWithProjector(pipeline);

        assertThat(report.discrepancies()).isEmpty();
        assertThat(report.getVerifiedCount(CheckedOutput.REDIS)).isEqualTo(100 + 11);
    }

    @Test
    void reportsWrongResultHeaders() {
        Pipeline pipeline = AuditFixture.copyWithCorruption("bad-headers", output -> {
            findHourlyResult(output, 0, "a").headers.put("ttl", "never");
            findHourlyResult(output, 1, "a").headers.put("keep", "windows");
            findHourlyResult(output, 2, "a").headers.put("session", "true");
            findLastRecord(output, "\"all\"", "\"dimensionValue\":\"c\"")
                    .headers
                    .put("correction", "true");
            output.add(findHourlyResult(output, 3, "a").copy().replace("\"events\":1", "\"events\":2"));
        });

        assertThat(summarizeDiscrepancies(auditWithProjector(pipeline)))
                .filteredOn(line -> line.contains("WRONG_HEADER"))
                .containsExactlyInAnyOrder(
                        "RESULTS WRONG_HEADER " + formatResultSubject("hourly", 0, "a"),
                        "RESULTS WRONG_HEADER " + formatResultSubject("hourly", 1, "a"),
                        "RESULTS WRONG_HEADER " + formatResultSubject("hourly", 2, "a"),
                        "RESULTS WRONG_HEADER " + formatResultSubject("hourly", 3, "a"),
                        "RESULTS WRONG_HEADER all, total, group c");
    }

    @Test
    void limitsListedDiscrepanciesButCountsAll() {
        Pipeline pipeline = AuditFixture.copyWithCorruption(
                "lost", output -> output.removeIf(record -> record.topic.equals("-metrics")));

        AuditReport report = auditWithProjector(pipeline);

        assertThat(report.getDiscrepancyCount(CheckedOutput.RESULTS, Kind.MISSING))
                .isEqualTo(90);
        assertThat(report.discrepancies()).hasSize(20);
        assertThat(report.toString()).contains("Differences in results: 90 missing.");
    }

    @Test
    void toleratesMissingButNotWrongResultsOfLaggingMetric() {
        Pipeline pipeline = AuditFixture.copyWithCorruption("lagging", output -> {
            output.remove(findHourlyResult(output, 2, "a"));
            output.remove(findHourlyResult(output, 3, "a"));
            findHourlyResult(output, 4, "a").replace("{\"s\":40}", "{\"s\":41}");
            String lag = "\"lagging\":{\"hourly\":" + (T0 + 4 * HOUR - 1) + "},";
            output.forEach(record -> record.json = record.json.replace("\"counts\":", lag + "\"counts\":"));
        });

        AuditReport report = auditWithProjector(pipeline);

        assertThat(summarizeDiscrepancies(report))
                .containsExactly("RESULTS WRONG " + formatResultSubject("hourly", 4, "a"));
        // The result of hour 2 is before the lagging watermark, but may be a correction that lags.
        assertThat(report.unverifiableCounts()).isEqualTo(Map.of(UnverifiableReason.OUTPUT_LAGGING, 2L));
    }

    @Test
    void ignoresOutputAfterAuditedCheckpoint() {
        Pipeline pipeline = AuditFixture.copyWithCorruption("ahead", output -> {
            OutputRecord correction = findHourlyResult(output, 8, "j")
                    .copy()
                    .replace("\"events\":1", "\"events\":2")
                    .replace("{\"s\":89}", "{\"s\":90}");
            OutputRecord deadLetter =
                    findLastRecord(output, "\"offset\":103").copy().replace("\"offset\":103", "\"offset\":104");
            // Compaction has kept only the later version of this total.
            OutputRecord total = findLastRecord(output, "\"all\"", "\"dimensionValue\":\"c\"")
                    .copy()
                    .replace(":10", ":11");
            output.removeIf(record -> record.topic.equals("-totals") && record.json.contains("\"c\""));
            for (OutputRecord later : List.of(correction, deadLetter, total)) {
                later.headers.put("checkpoint", "1000000");
                output.add(later);
            }
        });

        AuditReport report = auditWithProjector(pipeline);

        assertThat(report.discrepancies()).isEmpty();
        assertThat(report.unverifiableCounts()).isEqualTo(Map.of(UnverifiableReason.OUTPUT_DELETED, 1L));
    }

    @Test
    void reportsDeletedOutputAsUnverifiable() {
        Pipeline pipeline = AuditFixture.copyWithCorruption("trimmed-output", output -> {});
        auditWithProjector(pipeline);
        deleteRecordsBefore(pipeline.metricsTopic(), 3);
        deleteRecordsBefore(pipeline.deadLettersTopic(), 2);

        AuditReport report = Auditor.audit(pipeline, NO_WAIT);

        assertThat(report.discrepancies()).isEmpty();
        assertThat(report.getVerifiedCount(CheckedOutput.RESULTS)).isEqualTo(97);
        assertThat(report.getVerifiedCount(CheckedOutput.DEAD_LETTERS)).isEqualTo(2);
        assertThat(report.unverifiableCounts().get(UnverifiableReason.OUTPUT_DELETED))
                .isGreaterThanOrEqualTo(3 + 3 + 2);
    }

    @Test
    void reportsDeletedInputAsUnverifiableAndChecksRetainedInput() {
        Pipeline source = AuditFixture.createPipeline("trimmed-input", "trimmed-in");
        AuditFixture.sendEvents(source);
        AuditFixture.copyWithCorruption(source.name(), output -> {
            findHourlyResult(output, 0, "a").replace("{\"s\":0}", "{\"s\":1}");
            findHourlyResult(output, 8, "a").replace("{\"s\":80}", "{\"s\":1}");
            output.forEach(record -> record.json = record.json.replace(AuditFixture.INPUT_TOPIC, "trimmed-in"));
        });
        deleteRecordsBefore("trimmed-in", 25);

        AuditReport report = auditWithProjector(source);

        assertThat(summarizeDiscrepancies(report))
                .containsExactly("RESULTS WRONG " + formatResultSubject("hourly", 8, "a"));
        assertThat(report.getVerifiedCount(CheckedOutput.RESULTS)).isBetween(9L, 59L);
        assertThat(report.unverifiableCounts().keySet()).containsExactly(UnverifiableReason.INPUT_DELETED);
    }

    @Test
    void rejectsPipelineWithoutCheckpoint() {
        assertThatThrownBy(() ->
                        Auditor.audit(AuditFixture.createPipeline("never-ran", AuditFixture.INPUT_TOPIC), NO_WAIT))
                .isInstanceOf(FatalException.class)
                .hasMessageContaining("no checkpoint");
    }

    private static AuditOptions createHourRange(int from, int to) {
        return NO_WAIT.withFrom(Instant.ofEpochMilli(T0 + from * HOUR)).withTo(Instant.ofEpochMilli(T0 + to * HOUR));
    }

    private static String formatResultSubject(String metric, int hour, String user) {
        long start = T0 + hour * HOUR;
        return metric + ", window " + start + " (" + Instant.ofEpochMilli(start) + "), group " + user;
    }

    private static void deleteRecordsBefore(String topic, long offset) {
        try (Admin admin = KafkaClientFactory.of(HEALTHY).createAdmin()) {
            KafkaFutures.await(
                    admin.deleteRecords(Map.of(new TopicPartition(topic, 0), RecordsToDelete.beforeOffset(offset)))
                            .all());
        }
    }

    private static void withRedis(Pipeline pipeline, Consumer<RedisCommands<String, String>> action) {
        try (RedisClient client = RedisClient.create(pipeline.redis().uri())) {
            action.accept(client.connect().sync());
        }
    }
}
