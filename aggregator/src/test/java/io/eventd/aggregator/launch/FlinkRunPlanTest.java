package io.eventd.aggregator.launch;

import static io.eventd.aggregator.launch.PipelineFixture.createEvent;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.eventd.aggregator.deploy.JobPlan;
import io.eventd.aggregator.deploy.JobPlanner;
import io.eventd.aggregator.restore.RestoreOptions;
import io.eventd.aggregator.restore.RestoreSource;
import io.eventd.core.config.Pipeline;
import io.eventd.kafka.JournalReader;
import org.junit.jupiter.api.Test;

/** Planning inside {@code flink run}, where only the arguments and the journal describe the state. */
class FlinkRunPlanTest {
    @Test
    void usesJournalDefinitionsOnlyAfterFailoverWithUnchangedPipeline() {
        try (PipelineFixture fixture = new PipelineFixture(1, "out-of-order: 1s")) {
            fixture.send(0, createEvent(10));
            fixture.start();
            fixture.awaitRecordsRead(1);
            fixture.stop();

            JobPlan plan = planWithoutSavepoint(fixture.pipeline, true);
            assertThat(plan.snapshot()).isNull();
            assertThat(plan.spec().definitions())
                    .isEqualTo(JournalReader.read(fixture.clients(), fixture.pipeline)
                            .getDefinitions());

            assertThatThrownBy(() -> planWithoutSavepoint(fixture.pipeline, false))
                    .hasMessageContaining("no saved state");

            fixture.configure("out-of-order: 2s", 2);
            assertThatThrownBy(() -> planWithoutSavepoint(fixture.pipeline, true))
                    .hasMessageContaining("The pipeline file has changed");
        }
    }

    private static JobPlan planWithoutSavepoint(Pipeline pipeline, boolean highAvailability) {
        return JobPlanner.forFlinkRun(pipeline, RestoreOptions.NONE, new RestoreSource.FlinkRun(null, highAvailability))
                .plan();
    }
}
