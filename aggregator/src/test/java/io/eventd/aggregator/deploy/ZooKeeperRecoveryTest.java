package io.eventd.aggregator.deploy;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.eventd.aggregator.restore.StateDirectory;
import io.eventd.aggregator.storage.StorageLock;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ZooKeeperRecoveryTest {
    @Test
    void discardsJobsOfOtherClusterOnlyAfterItHasStopped(@TempDir Path root) {
        StateDirectory state = new StateDirectory(root);
        state.recoveryMarkerFile().writeBytes(createRecovery("old").toString().getBytes(UTF_8));

        try (StorageLock running = state.lockCluster(StorageLock.Mode.SHARED)) {
            createRecovery("old").discardJobsOfOtherCluster(state);
            assertThatThrownBy(() -> createRecovery("new").discardJobsOfOtherCluster(state))
                    .hasMessageContaining("Another eventd is using");
        }
        assertThat(state.recoveryMarkerFile().exists()).isTrue();

        createRecovery("new").discardJobsOfOtherCluster(state);
        assertThat(state.jobsDirectory().exists()).isFalse();
    }

    private static ZooKeeperRecovery createRecovery(String clusterId) {
        return ZooKeeperRecovery.find(
                        Map.of("high-availability.type", "ZooKeeper", "high-availability.cluster-id", clusterId))
                .orElseThrow();
    }
}
