package io.eventd.aggregator.deploy;

import io.eventd.core.Digests;
import io.eventd.core.config.Pipeline;
import io.eventd.core.plan.PluginRequirements;
import io.eventd.core.plugin.ModelRuntimeLoader;
import io.eventd.core.plugin.PluginPath;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Selects the plugin jars that are submitted with a job, so that no cluster needs its own copy of them. */
final class JobPlugins {
    private JobPlugins() {}

    /** @param withModelRuntime false if the job runs on the cluster's own build, which has the ONNX plugin */
    static List<Path> listJars(Pipeline pipeline, boolean withModelRuntime) {
        PluginRequirements requirements = PluginRequirements.of(pipeline);
        List<Path> jars = new ArrayList<>();
        if (!requirements.functions().isEmpty() || mayNameKafkaClasses(pipeline)) {
            jars.addAll(PluginPath.getInstalledJars());
        }
        if (withModelRuntime && !requirements.modelDigests().isEmpty()) {
            jars.addAll(ModelRuntimeLoader.listJars());
        }
        return jars;
    }

    /** Returns null if the job has no jars from the plugin path. */
    static @Nullable String digestJars(Pipeline pipeline) {
        List<Path> jars = listJars(pipeline, false);
        return jars.isEmpty() ? null : Digests.digestValues(jars.stream().map(LibraryDigests::digestPluginJar));
    }

    private static boolean mayNameKafkaClasses(Pipeline pipeline) {
        return pipeline.kafka().properties().keySet().stream()
                .anyMatch(name -> name.startsWith("sasl.") || name.contains(".class"));
    }
}
