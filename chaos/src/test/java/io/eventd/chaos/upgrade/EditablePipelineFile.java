package io.eventd.chaos.upgrade;

import io.eventd.core.config.Pipeline;
import io.eventd.core.pipelinefile.PipelineFile;
import io.eventd.testing.SharedServices;
import java.util.Map;

/** A pipeline file that a test edits. */
record EditablePipelineFile(String yaml) {
    static EditablePipelineFile of(String name) {
        return new EditablePipelineFile("""
                name: %s
                flink: {parallelism.default: 1, execution.checkpointing.interval: 300ms}
                source:
                  topics: [%s-in]
                  time: {field: t, unit: ms}
                metrics:
                  orders: {where: type = 'VIEW', by: [user], window: {size: 1m}, values: {n: count(*)}}
                  revenue: {by: [user], values: {total: sum(amount)}}
                  buyers: {window: {size: 2m, slide: 1m}, emit: live, values: {n: count(distinct user)}}
                """.formatted(name, name));
    }

    EditablePipelineFile withReplacement(String original, String replacement) {
        if (!yaml.contains(original)) {
            throw new IllegalArgumentException(original);
        }
        return new EditablePipelineFile(yaml.replace(original, replacement));
    }

    EditablePipelineFile withLine(String line) {
        return new EditablePipelineFile(yaml + line + "\n");
    }

    EditablePipelineFile withoutMetric(String metric) {
        return new EditablePipelineFile(yaml.replaceFirst("  " + metric + ": .*\n", ""));
    }

    Pipeline toPipeline() {
        return SharedServices.withSharedAddresses(PipelineFile.parse(yaml, "shop.yaml", Map.of()));
    }
}
