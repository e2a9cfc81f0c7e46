package io.eventd.cli.service;

import io.eventd.aggregator.launch.JobFailureListener;
import io.eventd.aggregator.launch.LocalAggregator;
import io.eventd.aggregator.restore.RestoreOptions;
import io.eventd.cli.repair.CachingResolutionReader;
import io.eventd.core.config.Pipeline;
import io.eventd.core.config.TargetConfig;
import io.eventd.dashboard.Dashboard;
import io.eventd.engine.InputMode;
import io.eventd.projector.launch.TargetProjectors;
import io.eventd.redis.RedisProjector;
import java.util.concurrent.CompletableFuture;

/** The services of a pipeline in this process. A failure of the aggregator or the projector fails the scope. */
public final class InProcessServices {
    private final ResourceScope scope;
    private final JobFailureListener failureListener;
    private final CompletableFuture<LocalAggregator> aggregatorFuture;

    /** Starts Flink in the background. It needs no broker, so both can start concurrently. */
    public InProcessServices(
            ResourceScope scope,
            Pipeline pipeline,
            DataDirectory data,
            InputMode mode,
            JobFailureListener failureListener) {
        this.scope = scope;
        this.failureListener = failureListener;
        this.aggregatorFuture =
                scope.startUninterruptibly(() -> LocalAggregator.open(pipeline, data.aggregator(), mode));
    }

    /** Blocks until Kafka is reachable and the job is submitted. */
    public void startAggregator(Pipeline pipeline, RestoreOptions options) {
        LocalAggregator aggregator = scope.await(aggregatorFuture);
        aggregator.setFailureListener(failureListener);
        scope.await(scope.runAsync(() -> aggregator.submit(pipeline, options)));
        scope.propagateFailure(aggregator.termination());
    }

    /** Does not block: each target, Redis included, waits for its servers on its own thread. */
    public static void startProjector(ResourceScope scope, Pipeline pipeline) {
        scope.propagateFailure(scope.start(() -> RedisProjector.start(pipeline)).termination());
        for (TargetConfig target : pipeline.targets()) {
            scope.propagateFailure(
                    scope.start(() -> TargetProjectors.start(pipeline, target)).termination());
        }
    }

    public static void attachDashboard(Dashboard dashboard, Pipeline pipeline) {
        dashboard.attachPipeline(pipeline, new CachingResolutionReader(pipeline));
    }

    public void startProjectorAndAggregator(Pipeline pipeline, RestoreOptions options) {
        startProjector(scope, pipeline);
        startAggregator(pipeline, options);
    }
}
