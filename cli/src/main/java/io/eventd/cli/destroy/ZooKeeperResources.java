package io.eventd.cli.destroy;

import io.eventd.aggregator.deploy.ZooKeeperRecovery;
import java.util.List;
import java.util.Optional;

/** The nodes in which a pipeline's JobManagers elect a leader and record its job. */
public record ZooKeeperResources(ZooKeeperRecovery recovery) implements OwnedResources {
    @Override
    public List<String> describeResources() {
        return List.of("nodes  " + recovery);
    }

    @Override
    public Optional<String> readHeartbeat() {
        return Optional.empty();
    }

    @Override
    public void deleteResources() {
        recovery.deleteData();
    }
}
