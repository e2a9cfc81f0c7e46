package io.eventd.chaos;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.eventd.aggregator.storage.S3FileSystemFactory;
import io.eventd.chaos.cluster.ChaosCluster;
import io.eventd.chaos.fault.DelayedFault;
import io.eventd.chaos.fault.Fault;
import io.eventd.chaos.fault.Faults;
import io.eventd.chaos.report.ChaosResult;
import io.eventd.chaos.report.HtmlReport;
import io.eventd.chaos.storage.S3Server;
import io.eventd.chaos.workload.MarketplaceWorkload;
import io.eventd.chaos.workload.OrderWorkload;
import io.eventd.chaos.workload.Workload;
import io.eventd.core.pipelinefile.PipelineFile;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.commons.io.FileUtils;
import org.apache.commons.io.IOUtils;

/** A chaos run with selected faults. Its logs and report are kept in {@code target/chaos}. */
final class ChaosScenario {
    private static final long SEED = 7;
    private static final int EVENTS_PER_SECOND = 200;

    private final Path directory;
    private final List<Fault.Named> faults = new ArrayList<>();
    private Map<String, String> highAvailabilityOptions = Map.of();
    private String pipelineYaml = IOUtils.toString(ChaosScenario.class.getResource("orders.yaml"), UTF_8);
    private Workload workload = new OrderWorkload(
            PipelineFile.parse(pipelineYaml, MarketplaceWorkload.FILE_NAME, Map.of())
                    .sources(),
            SEED,
            EVENTS_PER_SECOND);

    ChaosScenario(String name) throws IOException {
        directory = Path.of("target", "chaos", name).toAbsolutePath();
        FileUtils.deleteDirectory(directory.toFile());
        Files.createDirectories(getPatchDirectory());
    }

    ChaosScenario addFaults(String... names) {
        for (String name : names) {
            faults.addAll(Faults.findMatching(name));
        }
        return this;
    }

    ChaosScenario addFault(String name, Fault fault) {
        faults.add(new Fault.Named(name, fault));
        return this;
    }

    /** Adds a fault that is injected once a committed checkpoint covers at least {@code minEventCount} events. */
    ChaosScenario addDelayedFault(String name, long minEventCount) {
        Faults.findMatching(name)
                .forEach(named -> addFault(named.name(), new DelayedFault(named.fault(), minEventCount)));
        return this;
    }

    /** Replaces the small pipeline of orders with that of {@code eventd chaos}, which uses every feature. */
    ChaosScenario useBuiltInPipeline() {
        pipelineYaml = MarketplaceWorkload.readPipelineYaml();
        return setWorkload(new MarketplaceWorkload(SEED, EVENTS_PER_SECOND));
    }

    ChaosScenario setWorkload(Workload newWorkload) {
        workload = newWorkload;
        return this;
    }

    ChaosScenario enableHighAvailability(Map<String, String> flinkOptions) {
        highAvailabilityOptions = flinkOptions;
        return this;
    }

    Path getDirectory() {
        return directory;
    }

    ChaosScenario applyMutation(Mutation mutation) throws IOException {
        mutation.build(getPatchDirectory());
        return this;
    }

    ChaosResult run() throws IOException {
        ChaosPlan plan = new ChaosPlan(workload, EVENTS_PER_SECOND, SEED, faults.iterator(), Optional.empty());
        try (ChaosCluster cluster =
                new ChaosCluster(pipelineYaml, MarketplaceWorkload.FILE_NAME, this::createCommand, directory)) {
            if (!highAvailabilityOptions.isEmpty()) {
                cluster.enableHighAvailability(highAvailabilityOptions);
            }
            ChaosResult result = ChaosRun.run(plan, cluster, System.out::println);
            System.out.println(result);
            Files.writeString(directory.resolve("report.html"), HtmlReport.render(result));
            return result;
        }
    }

    private List<String> createCommand(List<String> jvmOptions, List<String> arguments) {
        List<String> command = new ArrayList<>(ServiceMain.createCommand(jvmOptions, arguments));
        int classPathIndex = command.indexOf("-cp") + 1;
        command.set(classPathIndex, getPatchDirectory() + File.pathSeparator + command.get(classPathIndex));
        command.add(1, "-D" + S3FileSystemFactory.PLUGIN_JAR_PROPERTY + "=" + S3Server.PLUGIN_JAR);
        S3Server.CLIENT_ENVIRONMENT.forEach((name, value) -> command.addAll(0, List.of("env", name + "=" + value)));
        return command;
    }

    private Path getPatchDirectory() {
        return directory.resolve("patches");
    }
}
