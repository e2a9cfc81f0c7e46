package io.eventd.bench.feature;

import static org.assertj.core.api.Assertions.assertThat;

import io.eventd.bench.environment.BenchmarkTarget;
import io.eventd.bench.workload.InputDataset;
import java.io.IOException;
import java.nio.file.Path;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class FeatureScenarioTest {
    @ParameterizedTest
    @EnumSource
    void pipelineIsValidAndReadsTopicOfItsDataset(FeatureScenario feature, @TempDir Path directory) throws IOException {
        InputDataset input = KeyDistribution.SKEWED.createDataset(feature, 1000);

        assertThat(feature.createPipeline(new BenchmarkTarget("localhost:9092", directory), input)
                        .plan()
                        .inputTopics())
                .isEqualTo(input.listTopics());
    }
}
