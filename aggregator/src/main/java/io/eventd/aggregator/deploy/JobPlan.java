package io.eventd.aggregator.deploy;

import io.eventd.aggregator.restore.SnapshotHandle;
import io.eventd.engine.JobSpec;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A job that is ready to be submitted to any cluster.
 *
 * @param snapshot the snapshot to restore; null to start without state
 * @param upgradeSteps one line for each difference from the definitions in the saved state
 */
public record JobPlan(JobSpec spec, @Nullable SnapshotHandle snapshot, List<String> upgradeSteps) {}
