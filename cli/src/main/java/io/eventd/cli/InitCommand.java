package io.eventd.cli;

import io.eventd.cli.scaffold.InputSettings;
import io.eventd.cli.scaffold.PipelineFormatter;
import io.eventd.cli.scaffold.SourceSample;
import io.eventd.cli.scaffold.SourceSampler;
import io.eventd.cli.terminal.Terminal;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.concurrent.Callable;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "init",
        description = {
            "Print a first pipeline file for topics or for a file of events.",
            "Samples the events to find their format, fields, time field and disorder, and suggests metrics."
        })
final class InitCommand implements Callable<Integer> {
    @Parameters(
            arity = "1..*",
            paramLabel = "TOPIC|FILE",
            description = "Topics with --bootstrap; otherwise one file, or - for standard input.")
    private List<String> inputs;

    @Option(names = "--bootstrap", paramLabel = "HOST:PORT", description = "The Kafka cluster that has the topics.")
    private String bootstrap = "";

    @Option(
            names = "--command-config",
            paramLabel = "FILE",
            description = "A file of Kafka client properties, for TLS and SASL.")
    private @Nullable Path propertiesFile;

    @Option(
            names = "--registry",
            paramLabel = "URL",
            description =
                    "The schema registry. REGISTRY_USERNAME and REGISTRY_PASSWORD, or REGISTRY_TOKEN, supply credentials.")
    private @Nullable String registryUrl;

    @Option(names = "--schema", paramLabel = "FILE", description = "An .avsc or .proto file, instead of a registry.")
    private @Nullable Path schemaFile;

    @Option(names = "--message", paramLabel = "TYPE", description = "The message type in the .proto file.")
    private @Nullable String messageType;

    @Override
    public Integer call() throws IOException {
        InputSettings settings = new InputSettings(
                bootstrap, readKafkaProperties(), registryUrl, schemaFile, messageType, System.getenv());
        List<SourceSample> samples = bootstrap.isEmpty()
                ? List.of(SourceSampler.sampleFile(requireOneFile(), settings))
                : SourceSampler.sampleTopics(inputs, settings);
        PipelineFormatter.formatPipeline(samples, settings).forEach(Terminal::printLine);
        samples.stream()
                .filter(SourceSample::isEmpty)
                .forEach(sample -> Terminal.printInfo(
                        "Warning: " + sample.topic() + " has no events, so its metric only counts them."));
        if (!settings.getKafkaVariables().isEmpty()) {
            Terminal.printInfo("The pipeline file reads Kafka properties from the environment. Set "
                    + String.join(", ", settings.getKafkaVariables().keySet()) + ".");
        }
        return 0;
    }

    private Path requireOneFile() {
        if (inputs.size() > 1 || propertiesFile != null) {
            throw new UsageException("Specify one file, or --bootstrap HOST:PORT and topics.");
        }
        Path file = Path.of(inputs.getFirst());
        ArgumentParsers.requireReadable(List.of(file));
        return file;
    }

    private Map<String, String> readKafkaProperties() throws IOException {
        Properties properties = new Properties();
        if (propertiesFile != null) {
            try (InputStream in = Files.newInputStream(propertiesFile)) {
                properties.load(in);
            } catch (IllegalArgumentException _) {
                throw new UsageException(propertiesFile + " is not a valid properties file.");
            }
        }
        // Such a file is often shared with Kafka's own tools, and the pipeline file has its own setting for this.
        properties.remove("bootstrap.servers");
        return properties.stringPropertyNames().stream()
                .collect(Collectors.toMap(name -> name, properties::getProperty));
    }
}
