package io.eventd.core.plugin;

import io.eventd.core.CodeLocations;
import io.eventd.core.FatalException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.ServiceLoader;
import org.jspecify.annotations.Nullable;

/** Loads the ONNX plugin from {@code lib/onnx}, which is not on the class path, when the first model needs it. */
public final class ModelRuntimeLoader {
    /** A native library can be loaded only once, so all sessions share one class loader. */
    private static @Nullable ModelRuntime runtime;

    private ModelRuntimeLoader() {}

    /** Returns an empty list in a job that was submitted with its own classes, whose class loader has the plugin. */
    public static List<Path> listJars() {
        // The jar is in lib/ or, for stock Flink, in flink/.
        Path directory = CodeLocations.findLocation(ModelRuntimeLoader.class)
                .resolveSibling("../lib/onnx")
                .normalize();
        return Files.isDirectory(directory) ? PluginPath.listJars(directory) : List.of();
    }

    static synchronized ModelRuntime getRuntime() {
        if (runtime == null) {
            ClassLoader loader = PluginPath.createClassLoader(listJars(), ModelRuntime.class.getClassLoader());
            runtime = ServiceLoader.load(ModelRuntime.class, loader)
                    .findFirst()
                    .orElseThrow(() -> new FatalException("The pipeline has models, but the ONNX plugin is missing."
                            + " Restore the directory lib/onnx of eventd's archive."));
        }
        return runtime;
    }
}
