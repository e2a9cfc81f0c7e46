package io.eventd.cli;

import static io.eventd.testing.Waits.waitUntilAsserted;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.eventd.core.config.Pipeline;
import io.eventd.core.pipelinefile.PipelineFile;
import io.eventd.core.plugin.Model;
import io.eventd.core.repair.Repair;
import io.eventd.kafka.KafkaClientFactory;
import io.eventd.kafka.KafkaFutures;
import io.eventd.kafka.ModelTopic;
import io.eventd.kafka.RepairTopic;
import io.eventd.kafka.TopicAdmin;
import io.eventd.redis.store.RedisConnectionProvider;
import io.eventd.testing.SharedServices;
import java.io.IOException;
import java.nio.file.Files;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.AlterConfigOp;
import org.apache.kafka.clients.admin.ConfigEntry;
import org.apache.kafka.common.config.ConfigResource;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

@Tag("slow")
class ExplainAndDestroyTest extends ProcessTest {
    private static final String PIPELINE = """
            name: shop
            source:
              topics: [shop-orders]
              time: {field: t}
              dedupe: {fields: [id], within: 10m}
            metrics:
              sales: {where: not test, by: [url], window: 1h, emit: live, keep: [windows, latest], values: {total: sum(amount)}}
              all: {values: {n: count(*)}}
            """;
    private static final String EVENTS = """
            {"id":1,"t":"2024-03-01T10:01:00Z","url":"a:b","amount":5,"test":false}
            {"id":1,"t":"2024-03-01T10:01:00Z","url":"a:b","amount":5,"test":false}
            {"id":2,"t":"2024-03-01T10:02:00Z","url":"a:b","amount":7,"test":false}
            {"id":3,"t":"2024-03-01T10:03:00Z","url":"a:b","amount":9,"test":true}
            {"id":4,"t":"2024-03-01T10:04:00Z","url":"a:b","amount":"EUR 1","test":false}
            """;
    private static final List<String> FOREIGN_KEYS = List.of(
            "shop:cart:1", "shop:state:CA", "shop:metrics:visits", "shop-eu:status", "shop2:metrics:all:total:global");

    @Test
    void explainsAResultAndThenDestroysOnlyThePipeline() throws Exception {
        Pipeline pipeline = SharedServices.withSharedAddresses(PipelineFile.parse(PIPELINE, "p.yaml", Map.of()));
        eventd.writeFile(
                "p.yaml",
                PIPELINE
                        + "kafka: {bootstrap: '%s'}\nredis: {uri: '%s'}\n"
                                .formatted(
                                        pipeline.kafka().bootstrap(),
                                        pipeline.redis().uri()));
        eventd.writeFile("events.jsonl", EVENTS);
        List<String> foreignTopics = List.of("shop-orders", "shop-models", "shop-eu-metrics");
        TopicAdmin.createInputTopics(pipeline, foreignTopics, 1);
        eventd.runSuccessfully("send", "p.yaml", "events.jsonl");
        var up = eventd.start("up", "p.yaml", "--port", "0").awaitStderr("Running");

        try (RedisConnectionProvider redis = new RedisConnectionProvider(pipeline);
                Admin admin = KafkaClientFactory.of(pipeline).createAdmin()) {
            admin.incrementalAlterConfigs(Map.of(
                            new ConfigResource(ConfigResource.Type.TOPIC, "shop-models"),
                            List.of(new AlterConfigOp(
                                    new ConfigEntry("cleanup.policy", "compact"), AlterConfigOp.OpType.SET))))
                    .all()
                    .get();
            FOREIGN_KEYS.forEach(key -> redis.commands().set(key, "1"));
            await().atMost(Installation.TIMEOUT)
                    .until(() -> redis.commands().exists("shop:metrics:all:total:global") == 1);
            assertExplanations();

            assertThat(eventd.start("destroy", "p.yaml", "--yes")
                            .awaitExitCode(1)
                            .readStderr())
                    .contains("is running in");
            assertThat(eventd.start("destroy", "p.yaml", "--yes", "--data", "other")
                            .awaitExitCode(1)
                            .readStderr())
                    .contains("is running: a process writes");
            up.process().destroyForcibly().onExit().join();
            eventd.writeFile("eventd-data/shop/aggregator/notes.txt", "a user's file");
            var unconfirmed = eventd.start("destroy", "p.yaml");
            unconfirmed.process().getOutputStream().close();
            assertThat(unconfirmed.awaitExitCode(1).readStdout())
                    .contains("topic  shop-journal", "group  shop-projector", "keys   shop:metrics:*", "checkpoints")
                    .doesNotContain("shop-orders", "shop-models");

            eventd.runSuccessfully("destroy", "p.yaml", "--yes");

            assertThat(redis.commands().keys("shop*")).hasSameElementsAs(FOREIGN_KEYS);
            waitUntilAsserted(() -> assertThat(admin.listTopics().names().get())
                    .filteredOn(topic -> topic.startsWith("shop"))
                    .hasSameElementsAs(foreignTopics));
            assertThat(KafkaFutures.await(admin.listGroups().all()))
                    .noneMatch(group -> group.groupId().startsWith("shop"));
            assertThat(eventd.workingDirectory()
                            .resolve("eventd-data/shop/aggregator")
                            .toFile()
                            .list())
                    .containsExactly("notes.txt");
            assertThat(eventd.start("destroy", "p.yaml", "--yes")
                            .awaitExitCode(0)
                            .readStderr())
                    .contains("nothing to delete");
        }
    }

    @Test
    void destroysItsOwnModelsAndRepairs() throws IOException {
        String yaml = "name: scored\nsource: {topics: [payments]}\nmetrics: {all: {values: {n: count(*)}}}\n";
        Pipeline pipeline = SharedServices.withSharedAddresses(PipelineFile.parse(yaml, "p.yaml", Map.of()));
        eventd.writeFile(
                "p.yaml",
                yaml + "kafka: {bootstrap: '%s'}\n".formatted(pipeline.kafka().bootstrap()));
        TopicAdmin.createOrUpdateTopics(pipeline);
        RepairTopic.writeRepairs(
                pipeline,
                List.of(new Repair(
                        "payments", 0, 7, 0, 1, new Repair.Correction("e30=", false, null, null, Map.of()))));
        byte[] file = Files.readAllBytes(Installation.EXAMPLES.resolve("fraud-score/risk.onnx"));
        String digest = Model.computeDigest(file);
        Model model = Model.acquire(digest, () -> file);
        try {
            ModelTopic.writeModels(pipeline, List.of(digest));
        } finally {
            model.release();
        }

        assertThat(eventd.runSuccessfully("destroy", "p.yaml", "--yes"))
                .contains("topic  scored-models", "topic  scored-repairs");

        try (Admin admin = KafkaClientFactory.of(pipeline).createAdmin()) {
            waitUntilAsserted(
                    () -> assertThat(admin.listTopics().names().get()).noneMatch(topic -> topic.startsWith("scored")));
        }
    }

    private void assertExplanations() throws IOException {
        assertThat(eventd.runSuccessfully("explain", "p.yaml", "sales", "a:b", "--limit", "1"))
                .containsPattern(
                        "shop-orders:0:3 +2024-03-01 10:03:00 +filtered: where on test +url=\"a:b\" amount=9 test=true")
                .contains(
                        "sales, group a%3Ab, from 2024-03-01 10:00:00 to 2024-03-01 11:00:00",
                        "Published:  {\"total\":12}",
                        "2 counted (1 not listed), 1 filtered, 1 duplicate, 1 rejected",
                        "The published result agrees");
        assertThat(eventd.runSuccessfully(
                        "explain", "p.yaml", "sales", "a%3Ab", "--window", "2024-03-01 10:30", "--json"))
                .hasLineCount(6)
                .contains(
                        "\"outcome\":\"rejected\",\"reason\":\"bad-value\"",
                        "\"recomputed\":{\"total\":12},\"agrees\":true");
    }
}
