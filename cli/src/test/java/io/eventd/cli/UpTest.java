package io.eventd.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.eventd.cli.Installation.Command;
import io.eventd.embedded.KafkaBroker;
import io.eventd.embedded.Ports;
import io.eventd.embedded.RedisServer;
import io.eventd.embedded.ServiceProfile;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class UpTest extends ProcessTest {
    private static final String PIPELINE = """
            name: shop
            source: {topics: [sales], format: csv, time: {field: t}}
            metrics:
              sales: {by: [province], values: {total: sum(amount), coupons: count(cupon)}}
            """;

    @Test
    void resumesAfterKillAndIsFoundByOtherCommands() throws IOException {
        eventd.writeFile("p.yaml", PIPELINE);
        eventd.writeFile("a.csv", "t;province;amount;coupon\n2024-01-01;广东;1;\nnever;广东;20;\n2024-01-02;北京;300;\n");
        String port = Integer.toString(Ports.allocateFreePort());
        String[] up = {"up", "p.yaml", "--data", "else where", "--port", port};
        Command first = eventd.start(up).awaitStderr("Running");
        URI dashboard = URI.create("http://127.0.0.1:" + port + "/");
        await().atMost(Installation.TIMEOUT).ignoreExceptions().untilAsserted(() -> {
            assertThat(dashboard.resolve("healthz").toURL().openStream()).hasContent("ok");
            assertThat(dashboard.resolve("api/status").toURL().openStream())
                    .asString(UTF_8)
                    .contains("\"state\":\"live\"");
        });
        eventd.runSuccessfully("send", "p.yaml", "a.csv");
        awaitResults("\"total\":300,");

        assertThat(eventd.runSuccessfully("status", "p.yaml"))
                .contains(
                        "running",
                        "3 events: 2 counted, 0 filtered out, 1 rejected",
                        "sales/0",
                        "did you mean coupon?");
        assertThat(eventd.runSuccessfully("dead-letters", "p.yaml", "--export", "again.csv"))
                .contains("no-time: 1 event", "never;广东;20;");

        List<ProcessHandle> services = first.process().children().toList();
        first.process().destroyForcibly();
        await().atMost(Installation.TIMEOUT)
                .until(() -> services.stream()
                        .allMatch(service -> service.info().command().isEmpty()));
        Command second = eventd.start(up).awaitStderr("Running");
        String exported = Files.readString(eventd.workingDirectory().resolve("again.csv"));
        eventd.writeFile("again.csv", exported.replace("never", "2024-01-03"));
        eventd.runSuccessfully("send", "p.yaml", "again.csv");
        awaitResults("\"total\":21,", "\"total\":300,");

        second.process().destroy();
        assertThat(second.awaitExitCode(0).readStderr()).doesNotContain("org.apache");
    }

    @Test
    @Tag("slow")
    void waitsForUnreachableServices(@TempDir Path directory) throws IOException {
        try (KafkaBroker kafka = KafkaBroker.start(directory.resolve("kafka"), ServiceProfile.TEMPORARY);
                RedisServer redis = RedisServer.start(directory.resolve("redis"), ServiceProfile.TEMPORARY)) {
            eventd.writeFile(
                    "p.yaml",
                    PIPELINE + "kafka: {bootstrap: '" + kafka.getBootstrapServers() + "'}\nredis: {uri: '"
                            + redis.getUri() + "'}\n");
            eventd.writeFile("a.csv", "t,province,amount\n2024-01-01,广东,5\n");
            eventd.runSuccessfully("send", "p.yaml", "a.csv");
            kafka.getProcess().suspend();
            redis.kill();

            Command up = eventd.start("up", "p.yaml");
            Command status = eventd.start("status", "p.yaml");
            up.awaitStderr("Kafka at " + kafka.getBootstrapServers(), "Redis at " + redis.getUri());
            status.awaitStderr("has not responded yet");

            kafka.getProcess().resume();
            redis.restart();
            up.awaitStderr("Running");
            awaitResults("\"total\":5,");
            await().atMost(Installation.TIMEOUT).until(() -> !status.process().isAlive());
            assertThat(status.readStderr()).contains("has responded").doesNotContain("Start it");
            up.process().destroy();
            up.awaitExitCode(0);
        }
    }

    private void awaitResults(String... expectedParts) {
        await().atMost(Installation.TIMEOUT)
                .untilAsserted(() ->
                        assertThat(eventd.runSuccessfully("get", "p.yaml")).contains(expectedParts));
    }
}
