package io.eventd.chaos;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.eventd.aggregator.deploy.Deployment;
import io.eventd.aggregator.deploy.JobArtifact;
import io.eventd.aggregator.deploy.LockedDeployment;
import io.eventd.aggregator.deploy.UpgradeExecutor;
import io.eventd.aggregator.launch.JobManagerProcess;
import io.eventd.aggregator.launch.TaskManagerProcess;
import io.eventd.aggregator.restore.RestoreOptions;
import io.eventd.aggregator.restore.StateDirectory;
import io.eventd.core.EventdException;
import io.eventd.core.config.Pipeline;
import io.eventd.core.pipelinefile.PipelineFile;
import io.eventd.core.repair.Repair;
import io.eventd.core.repair.RepairIndex;
import io.eventd.core.result.DeadLetter;
import io.eventd.core.upgrade.BackfillRequest;
import io.eventd.dashboard.HttpServer;
import io.eventd.dashboard.monitor.Monitor;
import io.eventd.dashboard.monitor.ServiceRole;
import io.eventd.embedded.ChildProcess;
import io.eventd.embedded.Ports;
import io.eventd.kafka.RepairTopic;
import io.eventd.kafka.status.BackfillWatcher;
import io.eventd.projector.launch.TargetProjectors;
import io.eventd.redis.RedisProjector;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Base64;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;

/** Starts a service as {@code eventd} does. The cli module is built after this one, so it cannot be used here. */
final class ServiceMain {
    private ServiceMain() {}

    static List<String> createCommand(List<String> jvmOptions, List<String> arguments) {
        List<String> options = new ArrayList<>(jvmOptions);
        options.add("-XX:TieredStopAtLevel=1");
        options.add("-Dorg.slf4j.simpleLogger.defaultLogLevel=warn");
        // This logger warns at each end offset lookup for an unassigned partition, which buries everything else.
        options.add(
                "-Dorg.slf4j.simpleLogger.log.org.apache.kafka.clients.consumer.internals.OffsetFetcherUtils=error");
        options.add("-Dorg.slf4j.simpleLogger.showDateTime=true");
        // The cluster finds the leader by its log.
        options.add("-Dorg.slf4j.simpleLogger.log.io.eventd.aggregator.launch.LeaderSupervisor=info");
        return ChildProcess.buildJavaCommand(ServiceMain.class.getName(), options, arguments);
    }

    public static void main(String[] arguments) throws IOException {
        // The tests share two cores among many JVMs, which can starve one for longer than the default timeout.
        Map<String, String> options = new HashMap<>(Map.of("heartbeat.timeout", "15s"));
        for (int index = 1; index < arguments.length; index++) {
            if (arguments[index - 1].equals("-D")) {
                String[] option = arguments[index].split("=", 2);
                options.put(option[0], option[1]);
            }
        }
        try {
            switch (arguments[0]) {
                case "taskmanager" ->
                    TaskManagerProcess.run(readPipeline(arguments[1]), Path.of(arguments[3]), options);
                case "jobmanager" ->
                    runJobManager(
                            readPipeline(arguments[1]), Path.of(arguments[3]), Integer.parseInt(arguments[5]), options);
                case "upgrade" -> runUpgrade(arguments, null);
                case "backfill" ->
                    runUpgrade(
                            arguments,
                            new BackfillRequest(
                                    List.of(arguments).subList(6, arguments.length),
                                    Instant.parse(arguments[5]).toEpochMilli(),
                                    BackfillRequest.OnMissingInput.FAIL));
                case "replay" -> runUpgrade(arguments, storeRepairs(readPipeline(arguments[1]), Path.of(arguments[4])));
                default -> runProjector(readPipeline(arguments[1]));
            }
        } catch (EventdException e) {
            System.err.println(e.getMessage());
        } catch (RuntimeException failure) {
            failure.printStackTrace(System.err);
        }
        System.exit(1);
    }

    private static void runProjector(Pipeline pipeline) {
        List<CompletableFuture<Void>> terminations = new ArrayList<>();
        terminations.add(RedisProjector.start(pipeline).termination());
        pipeline.targets()
                .forEach(target -> terminations.add(
                        TargetProjectors.start(pipeline, target).termination()));
        CompletableFuture.anyOf(terminations.toArray(CompletableFuture<?>[]::new))
                .join();
    }

    private static void runJobManager(
            Pipeline pipeline, Path dataDirectory, int metricsPort, Map<String, String> options) {
        try (Monitor monitor = new Monitor(ServiceRole.AGGREGATOR);
                HttpServer _ = HttpServer.startMonitoring(Ports.LOOPBACK, metricsPort, monitor)) {
            monitor.startPolling(pipeline);
            JobManagerProcess.run(pipeline, dataDirectory, options, RestoreOptions.NONE, monitor::recordJobFailure);
        }
    }

    /** @param request null for an upgrade, which does not wait for its backfill */
    private static void runUpgrade(String[] arguments, BackfillRequest request) {
        Pipeline pipeline = readPipeline(arguments[1]);
        StateDirectory stateDirectory = StateDirectory.open(pipeline.name(), pipeline.flink(), Path.of(arguments[3]));
        try (LockedDeployment lockedDeployment = LockedDeployment.findOnManagedCluster(pipeline.name(), stateDirectory)
                .orElseThrow()) {
            new UpgradeExecutor(
                            pipeline,
                            new RestoreOptions(false, false, null, request),
                            JobArtifact.ofCurrentBuild(null),
                            Deployment.DEFAULT_TIMEOUT,
                            System.out::println,
                            System.err::println)
                    .execute(lockedDeployment.deployment());
        }
        if (request != null) {
            new BackfillWatcher(
                            pipeline,
                            Deployment.DEFAULT_TIMEOUT,
                            status -> System.err.println("Backfilling " + status.describe()))
                    .awaitCompletion(request::includesMetric, stateDirectory.getLatestSnapshotNumber());
        }
        System.exit(0);
    }

    /** Stores the corrections that are new, and returns a request for the metrics that rejected any of them. */
    private static BackfillRequest storeRepairs(Pipeline pipeline, Path file) throws IOException {
        List<DeadLetter> corrected = Files.readAllLines(file).stream()
                .map(line -> DeadLetter.parse(line.getBytes(UTF_8)))
                .toList();
        RepairIndex stored = RepairTopic.readRepairs(pipeline, RepairTopic.fetchEndOffset(pipeline));
        RepairTopic.writeRepairs(
                pipeline,
                corrected.stream()
                        .filter(line -> !stored.hasRecord(line.topic(), line.partition(), line.offset()))
                        .map(line -> new Repair(
                                line.topic(),
                                line.partition(),
                                line.offset(),
                                line.eventIndex(),
                                1,
                                new Repair.Correction(
                                        Base64.getEncoder()
                                                .encodeToString(line.value().getBytes(UTF_8)),
                                        false,
                                        null,
                                        null,
                                        Map.of())))
                        .toList());
        return new BackfillRequest(
                corrected.stream()
                        .flatMap(line -> line.metrics().stream())
                        .distinct()
                        .toList(),
                0L,
                BackfillRequest.OnMissingInput.SKIP);
    }

    private static Pipeline readPipeline(String file) {
        return PipelineFile.read(Path.of(file), System.getenv());
    }
}
