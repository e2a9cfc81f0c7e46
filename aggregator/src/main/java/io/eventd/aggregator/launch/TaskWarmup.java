package io.eventd.aggregator.launch;

import io.eventd.core.config.Pipeline;
import io.eventd.core.config.SchemaSettings;
import io.eventd.core.config.SourceConfig;
import io.eventd.core.plan.PipelinePlan;
import io.eventd.core.upgrade.UpgradePlanner;
import io.eventd.engine.InputMode;
import io.eventd.engine.JobSpec;
import io.eventd.engine.local.LocalJob;
import io.eventd.formats.InputFormats;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.apache.flink.util.FileUtils;
import org.apache.flink.util.InstantiationUtil;
import org.rocksdb.NativeLibraryLoader;

/**
 * Runs the start-up code of a pipeline's tasks once, without any server. The first run in a JVM initializes classes,
 * links lambdas and generates serializers, which a failover would otherwise wait for.
 */
final class TaskWarmup {
    private static final SourceConfig.Format SAMPLE_AVRO =
            new SourceConfig.Format.Avro(createSchema("sample.avsc", """
            {"type": "record", "name": "Sample", "fields": [{"name": "id", "type": ["null", "string"]}]}"""));
    private static final SourceConfig.Format SAMPLE_PROTOBUF =
            new SourceConfig.Format.Protobuf(createSchema("sample.proto", """
                    syntax = "proto3";
                    import "google/protobuf/timestamp.proto";
                    message Sample { google.protobuf.Timestamp time = 1; }"""));

    private TaskWarmup() {}

    private static SchemaSettings createSchema(String fileName, String text) {
        return new SchemaSettings.Files(Map.of(fileName, text), fileName, null);
    }

    /** @param tempDirectory must allow the execution of files, as Flink's must */
    static void run(Pipeline pipeline, Path tempDirectory) throws IOException {
        loadRocksDbLibrary(tempDirectory);
        InstantiationUtil.cloneUnchecked(
                new JobSpec(pipeline, UpgradePlanner.planFirstStart(pipeline, List.of(), Map.of()), InputMode.STREAM));
        runOnEmptyInput(pipeline);
        pipeline.sources().forEach(source -> parseSampleSchema(source.format()));
    }

    /** The state backend finds the library loaded. A loaded library needs no file, so a kill leaves none behind. */
    private static void loadRocksDbLibrary(Path tempDirectory) throws IOException {
        Path directory = Files.createTempDirectory(Files.createDirectories(tempDirectory), "rocksdb-lib-");
        try {
            NativeLibraryLoader.getInstance().loadLibrary(directory.toString());
        } finally {
            FileUtils.deleteDirectoryQuietly(directory.toFile());
        }
    }

    private static void runOnEmptyInput(Pipeline pipeline) {
        LocalJob job = new LocalJob(pipeline, InputMode.FILES, InputFormats::createDecoder, bytes -> {}, record -> {});
        for (String topic : PipelinePlan.of(pipeline).inputTopics()) {
            job.addPartition(topic, 0);
        }
        job.finish();
    }

    /** A registry's schema is not parsed until its first record arrives. */
    private static void parseSampleSchema(SourceConfig.Format format) {
        if (format instanceof SourceConfig.Format.Binary) {
            InputFormats.of(format instanceof SourceConfig.Format.Avro ? SAMPLE_AVRO : SAMPLE_PROTOBUF)
                    .createFieldReader(List.of());
        }
    }
}
