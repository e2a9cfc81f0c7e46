package io.eventd.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.eventd.cli.aot.AotCache;
import io.eventd.cli.terminal.Terminal;
import io.eventd.core.FatalException;
import io.eventd.core.plugin.PluginPath;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.PrintStream;
import java.io.PrintWriter;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.IVersionProvider;
import picocli.CommandLine.Model.UsageMessageSpec;

/** The entry point, and the list of commands. */
@Command(
        name = "eventd",
        description = "Aggregates events from Kafka into windowed metrics in Redis, exactly once.",
        footer = "%nStart with `eventd demo`. `eventd COMMAND --help` explains a command.",
        mixinStandardHelpOptions = true,
        versionProvider = Eventd.VersionProvider.class,
        commandListHeading = "",
        synopsisSubcommandLabel = "COMMAND")
public final class Eventd {
    private static final List<Class<?>> COMMANDS = List.of(
            DemoCommand.class,
            CheckCommand.class,
            InitCommand.class,
            TestCommand.class,
            RunCommand.class,
            UpCommand.class,
            SendCommand.class,
            GenerateCommand.class,
            GetCommand.class,
            StatusCommand.class,
            DeadLettersCommand.class,
            AuditCommand.class,
            UpgradeCommand.class,
            BackfillCommand.class,
            ReplayCommand.class,
            SavepointCommand.class,
            ChaosCommand.class,
            AggregatorCommand.class,
            ProjectorCommand.class,
            DashboardCommand.class,
            JobManagerCommand.class,
            TaskManagerCommand.class,
            ExplainCommand.class,
            DestroyCommand.class,
            AotCacheCommand.class,
            CompletionCommand.class,
            SchemaCommand.class,
            CommandLine.HelpCommand.class);

    /** These commands describe the others. */
    private static final Set<String> META_COMMANDS = Set.of("help", "completion");

    private static final Set<String> SERVICE_COMMANDS =
            Set.of("up", "aggregator", "projector", "dashboard", "jobmanager", "taskmanager");

    private Eventd() {}

    public static void main(String[] arguments) {
        System.setErr(new PrintStream(new FileOutputStream(FileDescriptor.err), true, UTF_8));
        Logging.configure(arguments.length > 0 && SERVICE_COMMANDS.contains(arguments[0]));
        try {
            PluginPath.install(System.getenv().getOrDefault(PluginPath.ENVIRONMENT_VARIABLE, ""));
        } catch (FatalException e) {
            System.exit(ErrorHandler.reportFailure(e));
        }
        if (arguments.length > 0 && !arguments[0].equals(AotCacheCommand.NAME)) {
            AotCache.find().ifPresent(cache -> cache.ensureValidInBackground(Eventd.class));
        }
        System.exit(createCommandLine(arguments).execute(arguments));
    }

    /** Picocli inspects each command that it is given, so it gets only the one that {@code arguments} name, if any. */
    private static List<Class<?>> selectCommands(String[] arguments) {
        if (arguments.length > 0 && !META_COMMANDS.contains(arguments[0])) {
            for (Class<?> command : COMMANDS) {
                if (command.getAnnotation(Command.class).name().equals(arguments[0])) {
                    return List.of(command);
                }
            }
        }
        return COMMANDS;
    }

    static CommandLine createCommandLine(String... arguments) {
        CommandLine commandLine = new CommandLine(new Eventd());
        selectCommands(arguments).forEach(commandLine::addSubcommand);
        commandLine
                .getSubcommands()
                .values()
                .forEach(command -> command.getCommandSpec()
                        .mixinStandardHelpOptions(true)
                        .versionProvider(new VersionProvider())
                        .usageMessage()
                        .sortOptions(false)
                        .sortSynopsis(false));
        commandLine
                .getHelpSectionMap()
                .put(UsageMessageSpec.SECTION_KEY_COMMAND_LIST, CommandGroups::formatCommandList);
        return commandLine
                .setExpandAtFiles(false)
                .setOut(new PrintWriter(System.out, true, UTF_8))
                .setUsageHelpLongOptionsMaxWidth(24)
                .registerConverter(Duration.class, ArgumentParsers::parseDuration)
                .setExecutionStrategy(parsed -> {
                    int exitCode = new CommandLine.RunLast().execute(parsed);
                    return ErrorHandler.runFinalStep(Terminal::flush, exitCode);
                })
                .setParameterExceptionHandler((error, allArguments) -> ErrorHandler.reportUsageError(error))
                .setExecutionExceptionHandler((failure, command, parsed) -> ErrorHandler.reportFailure(failure));
    }

    static final class VersionProvider implements IVersionProvider {
        @Override
        public String[] getVersion() {
            String version = Eventd.class.getPackage().getImplementationVersion();
            return new String[] {"eventd " + Objects.requireNonNullElse(version, "(not packaged)")};
        }
    }
}
