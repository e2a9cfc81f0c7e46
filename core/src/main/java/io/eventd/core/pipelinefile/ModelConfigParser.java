package io.eventd.core.pipelinefile;

import io.eventd.core.plugin.Model;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.Map;

/** Parses {@code models}. Each model stays open for the life of the process, as the pipeline that names it does. */
final class ModelConfigParser {
    private ModelConfigParser() {}

    /** Returns the digests by model name. That of an invalid model is empty, so that its calls add no errors. */
    static Map<String, String> openModels(ConfigNode models) {
        Map<String, String> digestsByName = new LinkedHashMap<>();
        models.getEntries().forEach((name, model) -> {
            if (!name.matches(MetricConfigParser.NAME_PATTERN)) {
                model.reportError("a model's name must have at most 200 letters, digits, -, _ and .");
            }
            digestsByName.put(
                    name,
                    model.requireValue("risk.onnx")
                            .parsePathWith(ModelConfigParser::openModel)
                            .orElse(""));
        });
        return digestsByName;
    }

    private static String openModel(Path path) {
        byte[] file = readFile(path);
        String digest = Model.computeDigest(file);
        Model.acquire(digest, () -> file);
        return digest;
    }

    private static byte[] readFile(Path path) {
        if (!Files.isRegularFile(path)) {
            throw new IllegalArgumentException("no such file; the path is relative to the pipeline file");
        }
        try {
            if (Files.size(path) > Model.MAX_FILE_BYTES) {
                throw new IllegalArgumentException("a model may have at most " + (Model.MAX_FILE_BYTES >> 20) + " MiB");
            }
            return Files.readAllBytes(path);
        } catch (IOException e) {
            throw new IllegalArgumentException("the file cannot be read; check its permissions", e);
        }
    }
}
