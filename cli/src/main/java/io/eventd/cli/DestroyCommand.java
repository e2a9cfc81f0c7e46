package io.eventd.cli;

import io.eventd.aggregator.deploy.ClusterDescriptor;
import io.eventd.aggregator.deploy.LockedDeployment;
import io.eventd.aggregator.deploy.LockedState;
import io.eventd.cli.destroy.ActivityCheck;
import io.eventd.cli.destroy.KafkaResources;
import io.eventd.cli.destroy.OwnedResources;
import io.eventd.cli.destroy.RedisResources;
import io.eventd.cli.destroy.StateResources;
import io.eventd.cli.destroy.ZooKeeperResources;
import io.eventd.cli.service.DataDirectory;
import io.eventd.cli.service.EmbeddedServices;
import io.eventd.cli.service.ResourceScope;
import io.eventd.cli.terminal.DisplayFormats;
import io.eventd.cli.terminal.Terminal;
import io.eventd.core.config.Pipeline;
import io.eventd.embedded.LocalService;
import io.eventd.embedded.ServiceProfile;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
        name = "destroy",
        description = {
            "Delete a stopped pipeline's topics, keys, groups and state.",
            "It lists them and asks for confirmation. It never deletes an input topic."
        })
final class DestroyCommand implements Callable<Integer> {
    @Mixin
    private RunningPipeline running;

    @Mixin
    private FlinkAddressOption flink;

    @Option(names = "--yes", description = "Do not ask for confirmation.")
    private boolean confirmed;

    @Override
    public Integer call() throws IOException {
        Pipeline configured = running.read();
        DataDirectory data = running.resolveDataDirectory(configured);
        try (ResourceScope scope = ResourceScope.forTask()) {
            Optional<LockedState> state = lockState(configured, scope);
            Pipeline pipeline = startStoredServices(configured, data, scope);
            List<OwnedResources> resources = new ArrayList<>();
            if (!pipeline.kafka().bootstrap().isEmpty()) {
                resources.add(scope.register(new KafkaResources(pipeline)));
            }
            if (!pipeline.redis().uri().isEmpty()) {
                resources.add(scope.register(new RedisResources(pipeline)));
            }
            // The state is deleted last, because it has the address of ZooKeeper.
            state.flatMap(locked -> ClusterDescriptor.find(locked.directory()))
                    .flatMap(ClusterDescriptor::findRecovery)
                    .map(ZooKeeperResources::new)
                    .ifPresent(resources::add);
            state.map(StateResources::new).ifPresent(resources::add);
            if (state.isEmpty()) {
                Terminal.printInfo(running.openStateDirectory().root()
                        + " holds no state. If the state is elsewhere, specify --data or --flink.");
            }
            return destroyResources(pipeline, resources);
        }
    }

    private int destroyResources(Pipeline pipeline, List<OwnedResources> resources) throws IOException {
        List<String> lines = resources.stream()
                .flatMap(owned -> owned.describeResources().stream())
                .toList();
        if (lines.isEmpty()) {
            Terminal.printInfo("The " + pipeline + " has nothing to delete.");
            return 0;
        }
        lines.stream().map(DisplayFormats::escapeControlCharacters).forEach(Terminal::printLine);
        if (!confirmed && !askForConfirmation(pipeline)) {
            Terminal.printInfo("Nothing was deleted. Enter the pipeline's name, or specify --yes.");
            return 1;
        }
        Terminal.printInfo("Checking that no process of the " + pipeline + " is running...");
        ActivityCheck.requireNoWrites(pipeline, resources);
        resources.forEach(OwnedResources::deleteResources);
        Terminal.printInfo("Destroyed the " + pipeline + ". Its input topics remain.");
        return 0;
    }

    private Optional<LockedState> lockState(Pipeline pipeline, ResourceScope scope) {
        Optional<LockedDeployment> external =
                flink.lockExternalDeployment(running).map(scope::register);
        return external.isPresent()
                ? Optional.of(LockedState.ofExternalCluster(external.get()))
                : LockedState.lockManagedState(pipeline.name(), running.openStateDirectory())
                        .map(scope::register);
    }

    /** An embedded service that has never run holds nothing, so its address stays empty. */
    private static Pipeline startStoredServices(Pipeline configured, DataDirectory data, ResourceScope scope) {
        EmbeddedServices services = new EmbeddedServices(scope, data, ServiceProfile.PERSISTENT);
        Pipeline pipeline = configured;
        if (configured.kafka().bootstrap().isEmpty() && LocalService.hasRunIn(data.kafka())) {
            pipeline = EmbeddedServices.withEmbeddedBroker(pipeline, scope.await(services.startKafka()));
        }
        if (configured.redis().uri().isEmpty() && LocalService.hasRunIn(data.redis())) {
            pipeline = EmbeddedServices.withRedisUri(pipeline, scope.await(services.startRedis()));
        }
        return pipeline;
    }

    private static boolean askForConfirmation(Pipeline pipeline) throws IOException {
        Terminal.printInfo("These cannot be restored. To delete them, enter " + pipeline.name() + ":");
        String answer = new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8)).readLine();
        return answer != null && answer.strip().equals(pipeline.name());
    }
}
