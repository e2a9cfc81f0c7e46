package io.eventd.bench.comparison;

import io.eventd.bench.environment.BenchmarkEnvironment;
import io.eventd.bench.environment.TemporaryPipeline;
import io.eventd.bench.workload.InputDataset;
import io.eventd.bench.workload.Workload;
import java.io.IOException;

/**
 * A dataset on the broker, which several workloads can read. Closing it deletes its topics.
 *
 * @param finalWatermarkMillis a watermark at which every window has ended
 */
public record LoadedInput(InputDataset dataset, TemporaryPipeline loadingPipeline, long finalWatermarkMillis)
        implements AutoCloseable {
    /** {@code workload} is any that reads the dataset. */
    public static LoadedInput load(BenchmarkEnvironment environment, Workload workload, InputDataset dataset)
            throws IOException {
        System.err.println("Loading " + dataset);
        TemporaryPipeline loadingPipeline = environment.target().createPipeline(workload, dataset);
        return new LoadedInput(dataset, loadingPipeline, dataset.load(loadingPipeline.pipeline()));
    }

    @Override
    public void close() throws IOException {
        dataset.listTopics().forEach(loadingPipeline::deleteTopics);
        loadingPipeline.close();
    }
}
