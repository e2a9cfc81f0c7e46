package io.eventd.engine;

import static org.assertj.core.api.Assertions.assertThat;

import io.eventd.core.config.Pipeline;
import io.eventd.core.journal.DefinitionHistory;
import io.eventd.core.pipelinefile.PipelineFile;
import java.util.Map;
import org.apache.commons.lang3.SerializationUtils;
import org.junit.jupiter.api.Test;

class JobSpecTest {
    private static JobSpec createJob(String window) {
        Pipeline pipeline = PipelineFile.parse("""
                name: shop
                source: {topics: [events], time: {field: time}}
                metrics:
                  orders: {window: %s, values: {n: count(*)}}
                """.formatted(window), "shop.yaml", Map.of());
        return new JobSpec(pipeline, DefinitionHistory.createInitial(pipeline), InputMode.FILES);
    }

    @Test
    void deserializedCopiesOfOneJobAreOneInstance() {
        JobSpec job = createJob("1m");

        JobSpec copy = SerializationUtils.roundtrip(job);

        assertThat(copy.pipeline().metrics()).isEqualTo(job.pipeline().metrics());
        assertThat(copy.definitions()).isEqualTo(job.definitions());
        assertThat(copy.mode()).isEqualTo(InputMode.FILES);
        assertThat(SerializationUtils.roundtrip(job)).isSameAs(copy);
        assertThat(SerializationUtils.roundtrip(copy)).isSameAs(copy);
    }

    @Test
    void upgradedJobDoesNotResolveToItsPredecessor() {
        JobSpec predecessor = SerializationUtils.roundtrip(createJob("1m"));
        JobSpec upgraded = createJob("5m");

        assertThat(SerializationUtils.roundtrip(upgraded).definitions())
                .isEqualTo(upgraded.definitions())
                .isNotEqualTo(predecessor.definitions());
    }
}
