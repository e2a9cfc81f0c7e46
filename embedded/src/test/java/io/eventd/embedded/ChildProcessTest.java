package io.eventd.embedded;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicReference;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ChildProcessTest {
    private static final Duration TIMEOUT = Duration.ofMinutes(2);

    @Test
    void terminatesSuspendedServicesWhenParentIsKilled(@TempDir Path directory) throws Exception {
        try (ChildProcess parent = ChildProcess.startJava(
                Parent.class.getName(), List.of(), List.of(directory.toString()), directory.resolve("parent.log"))) {
            await().atMost(TIMEOUT).until(() -> parent.readLogTail().contains("started"));
            String uri = RedisServer.findRunningUri(directory.resolve("redis")).orElseThrow();
            List<ProcessHandle> children =
                    ProcessHandle.of(parent.pid()).orElseThrow().descendants().toList();
            assertThat(children)
                    .as("two services, their watchdogs and the parent's")
                    .hasSize(5)
                    .allMatch(ChildProcessTest::isRunning);

            parent.kill();

            await().atMost(TIMEOUT).until(() -> children.stream().noneMatch(ChildProcessTest::isRunning));
            assertThat(RedisServer.findRunningUri(directory.resolve("redis"))).isEmpty();
            try (RedisServer restarted = RedisServer.start(directory.resolve("redis"))) {
                assertThat(restarted.getUri()).isEqualTo(uri);
            }
        }
    }

    @Test
    void outlivesStartingThreadAndTerminatesWatchdogOnClose(@TempDir Path directory) throws Exception {
        AtomicReference<ChildProcess> started = new AtomicReference<>();
        Thread starter =
                new Thread(() -> started.set(ChildProcess.start(List.of("sleep", "600"), directory.resolve("log"))));
        starter.start();
        starter.join();
        ChildProcess child = started.get();
        await().during(Duration.ofMillis(500)).until(child::isAlive);
        List<ProcessHandle> watchdogs =
                ProcessHandle.of(child.pid()).orElseThrow().children().toList();

        child.suspend();
        child.close();

        assertThat(child.onExit().join()).as("ended by SIGTERM").isEqualTo(128 + 15);
        assertThat(watchdogs).hasSize(1);
        await().atMost(TIMEOUT).until(() -> watchdogs.stream().noneMatch(ChildProcessTest::isRunning));
    }

    @Test
    void passesArgumentsWithoutShellExpansion(@TempDir Path directory) throws IOException {
        String argument = "a b; $(echo c) '\"*";
        ChildProcess child = ChildProcess.start(List.of("printf", "%s", argument), directory.resolve("log"));
        assertThat(child.onExit().join()).isZero();
        assertThat(Files.readString(child.getLogFile())).isEqualTo(argument);
    }

    /** A zombie process is reported as alive, but has no command. */
    private static boolean isRunning(ProcessHandle process) {
        return process.isAlive() && process.info().command().isPresent();
    }

    static final class Parent {
        private Parent() {}

        public static void main(String[] arguments) throws InterruptedException {
            var broker = CompletableFuture.supplyAsync(
                    () -> KafkaBroker.start(Path.of(arguments[0], "kafka"), ServiceProfile.TEMPORARY));
            RedisServer.start(Path.of(arguments[0], "redis")).getProcess().suspend();
            System.out.println("started " + broker.join().getBootstrapServers());
            new CountDownLatch(1).await();
        }
    }
}
