package io.eventd.bench.feature;

import io.eventd.bench.workload.DatasetProfile;
import io.eventd.bench.workload.InputDataset;
import java.util.List;
import java.util.Locale;

/** How the events of a feature's input are spread over its groups. */
public enum KeyDistribution {
    FEW("10,000 users, at 300,000 events a minute"),
    MANY("a user for every three events, all in one minute"),
    SKEWED("a user for every three events, all in one minute, but with 90% of the plain JSON events on one user");

    private static final int FEW_USERS = 10_000;
    private static final int FEW_USERS_EVENTS_PER_MINUTE = 300_000;
    private static final int EVENTS_PER_USER = 3;

    private final String description;

    KeyDistribution(String description) {
        this.description = description;
    }

    public InputDataset createDataset(FeatureScenario feature, int events) {
        DatasetProfile profile = feature.datasetProfile();
        List<DatasetProfile> profiles =
                List.of(this == SKEWED && profile == DatasetProfile.PLAIN ? DatasetProfile.HOT_KEY : profile);
        return this == FEW
                ? new InputDataset(profiles, events, FEW_USERS_EVENTS_PER_MINUTE, FEW_USERS)
                : new InputDataset(profiles, events, events, Math.ceilDiv(events, EVENTS_PER_USER));
    }

    public String description() {
        return description;
    }

    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT);
    }
}
