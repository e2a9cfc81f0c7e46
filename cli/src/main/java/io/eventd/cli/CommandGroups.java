package io.eventd.cli;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import picocli.CommandLine.Help;

/** The commands by task, as the top-level help lists them. */
final class CommandGroups {
    private record Group(String heading, List<String> commandNames) {
        Group(String heading, String... commandNames) {
            this(heading, List.of(commandNames));
        }
    }

    private static final List<Group> GROUPS = List.of(
            new Group("Write and run a pipeline", "init", "check", "test", "run", "up"),
            new Group("Read results", "get", "status", "explain", "dead-letters"),
            new Group("Change and repair", "upgrade", "backfill", "replay", "savepoint", "destroy"),
            new Group("Try it out", "demo", "generate", "send"),
            new Group("Verify the guarantees", "audit", "chaos"),
            new Group("Run one service", "aggregator", "projector", "dashboard", "jobmanager", "taskmanager"),
            new Group("Set up the installation, a shell or an editor", "aot-cache", "completion", "schema", "help"));

    private CommandGroups() {}

    static String formatCommandList(Help help) {
        Map<String, Help> commands = help.subcommands();
        int nameWidth =
                commands.keySet().stream().mapToInt(String::length).max().orElse(0);
        StringBuilder text = new StringBuilder();
        for (Group group : GROUPS) {
            Map<String, String> descriptions = new LinkedHashMap<>();
            for (String name : group.commandNames()) {
                Help command = commands.get(name);
                if (command != null) {
                    var usage = command.commandSpec().usageMessage();
                    descriptions.put(
                            name + " ".repeat(nameWidth - name.length()),
                            (usage.header().length > 0 ? usage.header() : usage.description())[0]);
                }
            }
            text.append(help.createHeading("%n" + group.heading() + ":%n")).append(help.createTextTable(descriptions));
        }
        return text.toString();
    }
}
