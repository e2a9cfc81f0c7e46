package io.eventd.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.eventd.cli.Installation.Command;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.util.List;
import org.junit.jupiter.api.Test;

class RunTest extends ProcessTest {
    @Test
    void printsResultsAndAccountsForEveryEvent() throws IOException {
        eventd.writeFile("p.yaml", """
                name: shop
                source: {topics: [sales], start: latest, time: {field: t}}
                metrics:
                  sales:
                    by: [province]
                    window: {size: 1m}
                    ttl: 1s
                    keep: [latest]
                    values: {total: sum(amount), coupons: count(Coupon)}
                """);
        eventd.writeFile("a.jsonl", """
                {"t":"2024-01-01 10:05:00","province":"广东","amount":0.1,"coupon":1}
                {"t":"2024-01-01 10:00:00","province":"广东","amount":7}
                """);
        eventd.writeFile("b.jsonl", """
                {"t":"2024-01-01 10:05:30","province":"广东","amount":0.2}

                {"province":"广东"}
                """);

        Command run = eventd.start("run", "p.yaml", "a.jsonl", "b.jsonl", "--dead-letters", "dead.jsonl")
                .awaitExitCode(0);

        assertThat(run.readStdout().lines())
                .satisfiesExactly(
                        line -> assertThat(line).contains("\"广东\",\"windowStart\":1704103200000", "\"total\":7,"),
                        line -> assertThat(line).contains("\"广东\",\"windowStart\":1704103500000", "\"total\":0.3,"));
        assertThat(run.readStderr())
                .contains("2 results from 4 events: 3 counted, 0 filtered out, 1 rejected.")
                .contains("would have found 1 late", "b.jsonl:3: ", "did you mean coupon?")
                .doesNotContain("WARN");
        assertThat(Files.readAllLines(eventd.workingDirectory().resolve("dead.jsonl")))
                .singleElement()
                .asString()
                .contains("\"reason\":\"no-time\"");
        assertThat(eventd.tempDirectory()).isEmptyDirectory();
    }

    @Test
    void stopSignalEndsServicesAndDeletesTempFiles() throws IOException {
        // A pipe cannot be reread, so it never runs on the heap.
        Command run = eventd.start("run", DEFAULT_PIPELINE, "-");
        try (OutputStream stdin = run.process().getOutputStream()) {
            Files.copy(Installation.EXAMPLES.resolve("orders.jsonl"), stdin);
        }
        List<ProcessHandle> services = await().atMost(Installation.TIMEOUT)
                .until(() -> run.process().children().filter(RunTest::isService).toList(), found -> found.size() == 2);

        run.process().destroy();

        assertThat(run.awaitExitCode(143).readStderr()).isEmpty();
        assertThat(services).noneMatch(ProcessHandle::isAlive);
        assertThat(eventd.tempDirectory()).isEmptyDirectory();
    }

    private static boolean isService(ProcessHandle child) {
        return child.info().command().orElse("").matches(".*/(java|(redis|valkey)[^/]*)");
    }
}
