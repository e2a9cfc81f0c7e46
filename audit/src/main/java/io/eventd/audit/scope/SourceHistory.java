package io.eventd.audit.scope;

import io.eventd.core.config.SourceConfig;
import io.eventd.core.journal.DefinitionEpoch;
import java.util.List;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.TreeMap;

/**
 * The settings of a current source in each epoch since it was added. An upgrade may rename a source and add topics, but
 * it never changes how records are decoded or deduplicated. A source that was removed and added again starts anew.
 *
 * @param configs keyed by epoch index
 */
public record SourceHistory(NavigableMap<Integer, SourceConfig> configs) {
    static SourceHistory trace(SourceConfig current, List<DefinitionEpoch> epochs) {
        NavigableMap<Integer, SourceConfig> configs = new TreeMap<>();
        Optional<SourceConfig> config = Optional.of(current);
        for (int epoch = epochs.size() - 1; epoch >= 0 && config.isPresent(); epoch--) {
            config = config.get().findSameSource(epochs.get(epoch).sources());
            if (config.isPresent()) {
                configs.put(epoch, config.get());
            }
        }
        return new SourceHistory(configs);
    }

    public int firstEpochIndex() {
        return configs.firstKey();
    }

    public SourceConfig currentConfig() {
        return configs.lastEntry().getValue();
    }

    public List<String> topics() {
        return currentConfig().topics();
    }

    /** Returns the settings in the last epoch up to {@code epochIndex}, which must not precede the first. */
    public SourceConfig getConfig(int epochIndex) {
        return configs.floorEntry(epochIndex).getValue();
    }
}
