package io.eventd.aggregator.restore;

import io.eventd.core.upgrade.UpgradePlan;
import org.jspecify.annotations.Nullable;

/**
 * The definitions and the state that a job starts with.
 *
 * @param snapshot the snapshot to restore; null to start without state
 */
public record RestorePlan(UpgradePlan upgradePlan, @Nullable SnapshotHandle snapshot) {}
