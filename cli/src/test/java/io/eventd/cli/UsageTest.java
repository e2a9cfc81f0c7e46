package io.eventd.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class UsageTest extends ProcessTest {
    private static final String PIPELINE = """
            name: shop
            source: {topics: [sales], time: {field: t}}
            metrics: {sales: {by: [userid], values: {total: sum(amount)}}}
            """;

    @Test
    void everyCommandHasHelp() {
        assertThat(Eventd.createCommandLine().getSubcommands().values())
                .hasSizeGreaterThan(12)
                .allSatisfy(command -> assertThat(command.getUsageMessage()).contains("--help"));
    }

    @Test
    void helpListsEveryCommandOnceUnderItsTask() {
        var commandLine = Eventd.createCommandLine();
        String help = commandLine.getUsageMessage();

        assertThat(commandLine.getSubcommands().keySet())
                .allSatisfy(name -> assertThat(help).containsOnlyOnce("\n  " + name + " "));
        assertThat(help)
                .containsSubsequence("Write and run a pipeline:", "\n  up ", "Run one service:", "\n  projector ");
    }

    @Test
    void bashCompletesCommandsAndOptions() throws IOException {
        eventd.writeFile("completion.sh", eventd.runSuccessfully("completion"));
        String script = """
                source completion.sh
                for COMP_LINE in 'eventd expl' 'eventd destroy --y'; do
                  COMP_WORDS=($COMP_LINE); COMP_CWORD=$((${#COMP_WORDS[@]} - 1)); _complete_eventd; echo "${COMPREPLY[@]}"
                done
                """;
        Process bash =
                eventd.createProcessBuilder().command("bash", "-c", script).start();

        assertThat(bash.inputReader(StandardCharsets.UTF_8).lines()).containsExactly("explain", "--yes");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            chek shop.yaml                          | 2 | did you mean check?
            check événements.yaml                   | 2 | nements.yaml: no such file
            run shop.yaml gone.jsonl                | 2 | gone.jsonl: no such file
            run shop.yaml e --dead-letters e        | 2 | e is an input of this command
            up shop.yaml --port 70000               | 2 | from 0 to 65535
            aggregator shop.yaml                    | 2 | does not set kafka.bootstrap
            get shop.yaml sale                      | 2 | did you mean sales?
            status shop.yaml                        | 1 | no `eventd up` is running
            check shop.yaml e                       | 1 | no event has the field userid; did you mean userId?
            """)
    void reportsInvalidUsageWithMessageAndExitCode(String commandLine, int expectedExitCode, String expectedMessage)
            throws IOException {
        eventd.writeFile("shop.yaml", PIPELINE);
        eventd.writeFile("e", "{\"t\":1700000000,\"userId\":1,\"amount\":2}\n");
        assertThat(eventd.start(commandLine.split(" "))
                        .awaitExitCode(expectedExitCode)
                        .readStderr())
                .contains(expectedMessage);
        assertThat(eventd.tempDirectory()).isEmptyDirectory();
    }

    @Test
    void escapesControlCharactersInEvents() throws IOException {
        eventd.writeFile("shop.yaml", PIPELINE);
        eventd.writeFile("e", "{\"t\":1700000000,\"userid\":1,\"amount\":2}\n{\033[2J广东\n");
        assertThat(eventd.runSuccessfully("check", "shop.yaml", "e"))
                .contains("e:2", "{\\u001b[2J广东")
                .doesNotContain("\033");
    }

    @Test
    void exitsSuccessfullyOnBrokenPipe() throws Exception {
        Process generator = eventd.createProcessBuilder("generate", DEFAULT_PIPELINE, "--print")
                .start();
        try (var out = generator.getInputStream()) {
            assertThat(out.read()).isEqualTo('{');
        }
        assertThat(generator.getErrorStream().readAllBytes()).isEmpty();
        assertThat(generator.waitFor()).isZero();
    }
}
