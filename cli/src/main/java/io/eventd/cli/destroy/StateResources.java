package io.eventd.cli.destroy;

import io.eventd.aggregator.deploy.LockedState;
import java.util.List;
import java.util.Optional;

/** A pipeline's checkpoints, savepoints and job files. */
public record StateResources(LockedState state) implements OwnedResources {
    @Override
    public List<String> describeResources() {
        return state.listPaths().stream().map(path -> "state  " + path).toList();
    }

    @Override
    public Optional<String> readHeartbeat() {
        return Optional.empty();
    }

    @Override
    public void deleteResources() {
        state.deletePaths();
    }
}
