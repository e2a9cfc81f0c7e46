package io.eventd.bench.workload;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;

/** The pipeline file and the Flink SQL script of a workload that {@linkplain Workload#hasQueryFiles has them}. */
public final class QueryFiles {
    private QueryFiles() {}

    public static String readPipelineYaml(Workload workload) {
        return readResource(workload + ".yaml");
    }

    public static String readSqlScript(Workload workload) {
        return readResource(workload + ".sql");
    }

    private static String readResource(String fileName) {
        try (InputStream in = QueryFiles.class.getResourceAsStream("/io/eventd/bench/query/" + fileName)) {
            return new String(requireNonNull(in, fileName).readAllBytes(), UTF_8);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
