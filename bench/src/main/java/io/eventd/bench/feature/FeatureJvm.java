package io.eventd.bench.feature;

import io.eventd.bench.environment.BenchmarkEnvironment;
import io.eventd.bench.environment.BenchmarkTarget;
import io.eventd.bench.environment.Measurements;
import io.eventd.embedded.ChildProcess;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** A child JVM with a capped heap, in which the aggregator runs the benchmark pipelines in sequence. */
public final class FeatureJvm {
    private static final String REPORT_FILE_NAME = "features.md";

    private FeatureJvm() {}

    /** Starts the JVM, copies its progress to standard error, and returns its report. */
    public static String run(
            BenchmarkEnvironment environment,
            List<FeatureScenario> features,
            KeyDistribution keys,
            int events,
            int users)
            throws IOException, InterruptedException {
        BenchmarkTarget target = environment.target();
        List<String> flags = new ArrayList<>(List.of("-Xmx1g", "-Djava.io.tmpdir=" + target.directory()));
        flags.addAll(environment.launcher().createRecordingFlags("features"));
        List<String> arguments = new ArrayList<>(List.of(
                target.bootstrap(),
                target.directory().toString(),
                Integer.toString(events),
                Integer.toString(users),
                keys.name()));
        features.forEach(feature -> arguments.add(feature.name()));
        List<String> command = environment.launcher().buildJavaCommand(FeatureJvm.class, false, flags, arguments);
        try (ChildProcess process =
                        ChildProcess.start(command, target.directory().resolve("features.log"));
                InputStream progress = Files.newInputStream(process.getLogFile())) {
            do {
                Thread.sleep(1000);
                progress.transferTo(System.err);
            } while (process.isAlive());
            Measurements.waitForSuccessfulExit(process);
        }
        return Files.readString(target.directory().resolve(REPORT_FILE_NAME));
    }

    @SuppressWarnings("CatchAndPrintStackTrace") // Flink's non-daemon threads would prevent the JVM from exiting.
    public static void main(String[] arguments) {
        BenchmarkTarget target = new BenchmarkTarget(arguments[0], Path.of(arguments[1]));
        int events = Integer.parseInt(arguments[2]);
        int users = Integer.parseInt(arguments[3]);
        KeyDistribution keys = KeyDistribution.valueOf(arguments[4]);
        List<FeatureScenario> features =
                Arrays.stream(arguments).skip(5).map(FeatureScenario::valueOf).toList();
        try {
            String costs = events == 0 ? "" : FeatureCostBenchmark.measure(target, features, keys, events) + "\n";
            Files.writeString(
                    target.directory().resolve(REPORT_FILE_NAME),
                    costs + (users == 0 ? "" : StateGrowthBenchmark.measure(target, users)));
            System.exit(0);
        } catch (Exception failure) {
            failure.printStackTrace();
            System.exit(1);
        }
    }
}
