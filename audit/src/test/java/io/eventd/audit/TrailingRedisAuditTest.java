package io.eventd.audit;

import static io.eventd.audit.OutputCopies.summarizeDiscrepancies;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.eventd.aggregator.restore.RestoreOptions;
import io.eventd.audit.scope.AuditOptions;
import io.eventd.core.config.Pipeline;
import io.eventd.core.pipelinefile.PipelineFile;
import io.eventd.kafka.KafkaClientFactory;
import io.eventd.kafka.TopicAdmin;
import io.eventd.testing.SharedServices;
import io.eventd.testing.Waits;
import io.lettuce.core.RedisClient;
import io.lettuce.core.api.sync.RedisCommands;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.junit.jupiter.api.Test;

/** The audit compares the Redis keys of a trailing window with its committed results. */
class TrailingRedisAuditTest {
    private static final String KEY_PREFIX = "trailing-keys:metrics:cards:current:";
    private static final Pipeline PIPELINE =
            SharedServices.withSharedAddresses(PipelineFile.parse("""
            name: trailing-keys
            source: {topics: [trailing-keys-in], time: {field: t}}
            metrics:
              cards: {by: [card], window: {last: 24h}, values: {n: count(*)}, having: n < 2}
            """, "cards.yaml", Map.of()));

    @Test
    void findsWrongMissingAndLeftOverKeys() {
        TopicAdmin.createInputTopics(PIPELINE, 1);
        try (RedisClient client = RedisClient.create(PIPELINE.redis().uri())) {
            RedisCommands<String, String> redis = client.connect().sync();
            try (InProcessPipeline running = new InProcessPipeline(PIPELINE, 1, RestoreOptions.NONE)) {
                sendPayments(List.of("right", "wrong", "missing", "expiring", "retracted"));
                Waits.waitUntil(() -> redis.exists(KEY_PREFIX + "retracted") == 1);
                sendPayments(List.of("retracted"));
                running.awaitRecordsRead(6);
                // An audit waits for the projector.
                assertThat(Auditor.audit(PIPELINE, AuditOptions.defaults()).discrepancies())
                        .isEmpty();
            }
            redis.set(KEY_PREFIX + "wrong", "{\"n\":0}");
            redis.del(KEY_PREFIX + "missing");
            redis.expire(KEY_PREFIX + "expiring", 600);
            redis.set(KEY_PREFIX + "retracted", "{\"n\":1}");
            redis.set(KEY_PREFIX + "unknown", "{\"n\":1}");
        }

        assertThat(summarizeDiscrepancies(
                        Auditor.audit(PIPELINE, AuditOptions.defaults().withTimeout(Duration.ZERO))))
                .containsExactlyInAnyOrder(
                        "REDIS WRONG " + KEY_PREFIX + "wrong",
                        "REDIS MISSING " + KEY_PREFIX + "missing",
                        "REDIS WRONG_TTL " + KEY_PREFIX + "expiring",
                        "REDIS EXTRA " + KEY_PREFIX + "retracted",
                        "REDIS EXTRA " + KEY_PREFIX + "unknown");
    }

    @SuppressWarnings("FutureReturnValueIgnored") // The test waits until every event has been read.
    private static void sendPayments(List<String> cards) {
        try (var producer = KafkaClientFactory.of(PIPELINE).createProducer()) {
            for (String card : cards) {
                String json = "{\"t\":" + System.currentTimeMillis() + ",\"card\":\"" + card + "\"}";
                producer.send(new ProducerRecord<>("trailing-keys-in", json.getBytes(UTF_8)));
            }
        }
    }
}
