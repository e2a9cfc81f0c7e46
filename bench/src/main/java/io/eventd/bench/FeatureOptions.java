package io.eventd.bench;

import io.eventd.bench.feature.FeatureScenario;
import io.eventd.bench.feature.KeyDistribution;
import java.util.List;
import picocli.CommandLine.Option;

/** The features to measure, and the keys of their input. */
final class FeatureOptions {
    @Option(names = "--features", split = ",", paramLabel = "NAME", description = "Of ${COMPLETION-CANDIDATES}.")
    List<FeatureScenario> features = List.of(FeatureScenario.values());

    @Option(names = "--keys", paramLabel = "NAME", description = "One of ${COMPLETION-CANDIDATES}.")
    KeyDistribution keys = KeyDistribution.FEW;
}
