package io.eventd.cli;

import static io.eventd.cli.HttpEndpoint.createServerWait;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.github.dockerjava.api.DockerClient;
import io.eventd.embedded.Ports;
import java.io.File;
import java.io.IOException;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.testcontainers.DockerClientFactory;
import org.testcontainers.containers.ComposeContainer;
import org.testcontainers.containers.Container.ExecResult;
import org.testcontainers.containers.ContainerState;

/**
 * The compose file as users start it, with separate ports and volumes. Its image variables are inherited from the
 * environment.
 */
@Tag("slow")
class ComposeTest {
    private static final String PIPELINE = "/etc/eventd/eventd.yaml";

    private final HttpEndpoint flink = HttpEndpoint.onFreePort();
    private final HttpEndpoint dashboard = HttpEndpoint.onFreePort();

    @Test
    void losesNothingWhenATaskManagerContainerIsKilled() throws Exception {
        assumeTrue(DockerClientFactory.instance().isDockerAvailable(), "There is no Docker engine.");
        try (ComposeContainer compose = new ComposeContainer(new File("../docker-compose.yml"))) {
            compose.withPull(false)
                    .withBuild(true)
                    .withEnv(Map.of(
                            "EVENTD_IMAGE", "eventd:test",
                            "EVENTD_TOKEN", "token-of-the-compose-test",
                            "KAFKA_PORT", Integer.toString(Ports.allocateFreePort()),
                            "REDIS_PORT", Integer.toString(Ports.allocateFreePort()),
                            "FLINK_PORT", flink.toString(),
                            "DASHBOARD_PORT", dashboard.toString()))
                    .start();
            ContainerState redis = compose.getContainerByServiceName("redis").orElseThrow();
            createServerWait()
                    .until(() -> !getRedisValue(redis, "eventd:metrics:order-count:latest")
                            .isEmpty());
            createServerWait().until(() -> dashboard.get("/healthz").startsWith("ok"));
            assertThat(flink.get("/")).contains("Apache Flink");

            String killedContainer = findBusyTaskManager();
            DockerClient docker = DockerClientFactory.instance().client();
            docker.killContainerCmd(killedContainer).exec();
            awaitClosedWindow(redis, System.currentTimeMillis());
            assertThat(findBusyTaskManager()).isNotEqualTo(killedContainer);

            ContainerState jobManager =
                    compose.getContainerByServiceName("jobmanager").orElseThrow();
            ExecResult audit = jobManager.execInContainer("eventd", "audit", PIPELINE);
            assertThat(audit.getExitCode())
                    .as(audit.getStdout() + audit.getStderr())
                    .isZero();
            assertThat(getRedisValue(redis, "eventd:metrics:order-count:latest"))
                    .contains("\"count\":");
        }
    }

    /** Waits until Redis holds a window that was open at this time. */
    private static void awaitClosedWindow(ContainerState redis, long openAt) {
        createServerWait().until(() -> Long.parseLong(getRedisValue(redis, "eventd:closed-through")) > openAt);
    }

    private static String getRedisValue(ContainerState redis, String key) throws IOException, InterruptedException {
        return redis.execInContainer("redis-cli", "get", key).getStdout().strip();
    }

    /** A TaskManager's id begins with its host name, which is the id of its container. */
    private String findBusyTaskManager() throws IOException {
        return flink.getJson("/taskmanagers")
                .path("taskmanagers")
                .valueStream()
                .filter(taskManager -> taskManager.path("freeSlots").asInt()
                        < taskManager.path("slotsNumber").asInt())
                .map(taskManager -> taskManager.path("id").asString().split(":", 2)[0])
                .findFirst()
                .orElseThrow();
    }
}
