package io.eventd.cli;

import io.eventd.core.config.Pipeline;
import io.eventd.core.pipelinefile.PipelineFile;
import io.eventd.formats.InputFormats;
import java.nio.file.Path;
import picocli.CommandLine.Parameters;

/** The pipeline file, which is the first argument of most commands. */
final class PipelineArgument {
    @Parameters(index = "0", paramLabel = "PIPELINE", description = "The pipeline file.")
    private Path file;

    Path file() {
        return file;
    }

    Pipeline read() {
        return readFile(file);
    }

    static Pipeline readFile(Path file) {
        Pipeline pipeline = PipelineFile.read(file, System.getenv());
        InputFormats.validateSchemaFiles(pipeline);
        return pipeline;
    }

    Pipeline readWithKafka() {
        Pipeline pipeline = read();
        requireAddress("kafka.bootstrap", pipeline.kafka().bootstrap());
        return pipeline;
    }

    Pipeline readWithKafkaAndRedis() {
        Pipeline pipeline = readWithKafka();
        requireAddress("redis.uri", pipeline.redis().uri());
        return pipeline;
    }

    private void requireAddress(String setting, String address) {
        if (address.isEmpty()) {
            throw new UsageException(file + " does not set " + setting
                    + ". Set it, or use `eventd up`, which starts embedded services.");
        }
    }
}
