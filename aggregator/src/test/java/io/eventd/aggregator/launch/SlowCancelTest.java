package io.eventd.aggregator.launch;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.eventd.aggregator.deploy.Deployment;
import io.eventd.aggregator.deploy.FlinkClusterClient;
import io.eventd.aggregator.deploy.JobArtifact;
import io.eventd.aggregator.deploy.LockedDeployment;
import io.eventd.aggregator.deploy.UpgradeExecutor;
import io.eventd.aggregator.restore.RestoreOptions;
import io.eventd.aggregator.restore.StateDirectory;
import io.eventd.testing.Waits;
import java.net.URI;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeoutException;
import org.apache.flink.api.common.JobID;
import org.apache.flink.client.deployment.StandaloneClusterId;
import org.apache.flink.client.program.rest.RestClusterClient;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.RestOptions;
import org.apache.flink.runtime.messages.Acknowledge;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

@Tag("slow")
class SlowCancelTest {
    /** Its cancellations time out, and take effect only at {@link #completeCancellation}. */
    private static final class SlowCancelClient extends RestClusterClient<StandaloneClusterId> {
        private JobID cancelledJob;

        SlowCancelClient(URI address) throws Exception {
            super(
                    new Configuration()
                            .set(RestOptions.ADDRESS, address.getHost())
                            .set(RestOptions.PORT, address.getPort()),
                    StandaloneClusterId.getInstance());
        }

        @Override
        public CompletableFuture<Acknowledge> cancel(JobID job) {
            cancelledJob = job;
            return CompletableFuture.failedFuture(new TimeoutException("timed out"));
        }

        void completeCancellation() {
            super.cancel(cancelledJob).join();
            Waits.waitUntil(() -> getJobStatus(cancelledJob).join().isGloballyTerminalState());
        }
    }

    @Test
    void reportsNoRollbackAndResumesJobThatStopsLater() throws Exception {
        try (PipelineFixture fixture = new PipelineFixture(1, "out-of-order: 1s")) {
            fixture.send(0, PipelineFixture.createEvent(10));
            fixture.start();
            fixture.awaitRecordsRead(1);
            fixture.configure("out-of-order: 1s", 1);
            var executor = new UpgradeExecutor(
                    fixture.pipeline,
                    RestoreOptions.NONE,
                    JobArtifact.ofCurrentBuild(null),
                    Waits.DEFAULT_TIMEOUT,
                    line -> {},
                    step -> {});
            StateDirectory state = new StateDirectory(fixture.dataDirectory);

            try (LockedDeployment locked = LockedDeployment.findOnManagedCluster(fixture.name, state)
                            .orElseThrow();
                    var client = new SlowCancelClient(
                            URI.create(locked.deployment().cluster().address()))) {
                var deployment = new Deployment(
                        fixture.name,
                        state,
                        new FlinkClusterClient(client),
                        locked.deployment().descriptor());
                assertThatThrownBy(() -> executor.execute(deployment))
                        .hasMessageContaining("may still be stopping")
                        .hasMessageNotContaining("was resumed");
                client.completeCancellation();
            }

            fixture.send(0, PipelineFixture.createEvent(100));
            fixture.awaitRecordsRead(2);
            assertThat(fixture.aggregator.termination()).isNotDone();
        }
    }
}
