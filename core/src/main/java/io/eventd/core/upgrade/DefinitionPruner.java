package io.eventd.core.upgrade;

import io.eventd.core.journal.DefinitionEpoch;
import io.eventd.core.journal.DefinitionHistory;
import io.eventd.core.stored.JournalCodec;
import java.util.List;

/** Bounds the size of a definition history, which every checkpoint and one journal record must hold. */
final class DefinitionPruner {
    static final int MAX_EPOCHS = 50;

    /** Each epoch holds the text of its schema files, so fewer than {@link #MAX_EPOCHS} may fit into a journal record. */
    static final int MAX_ENCODED_BYTES = 4 << 20;

    private DefinitionPruner() {}

    static DefinitionHistory removeOldestEpochs(DefinitionHistory history) {
        int epochCount = history.epochs().size();
        return limitEncodedSize(
                history, List.copyOf(history.epochs().subList(Math.max(0, epochCount - MAX_EPOCHS), epochCount)));
    }

    /** Always keeps the previous epoch, to which a failed upgrade returns. */
    private static DefinitionHistory limitEncodedSize(DefinitionHistory history, List<DefinitionEpoch> epochs) {
        DefinitionHistory pruned = new DefinitionHistory(
                history.checkpointBase(),
                history.generations(),
                epochs,
                history.minCutoverTimes(),
                history.prunedDedupe() || (epochs.size() < history.epochs().size() && history.hasUsedDedupe()));
        return epochs.size() <= 2 || JournalCodec.encode(pruned).length <= MAX_ENCODED_BYTES
                ? pruned
                : limitEncodedSize(history, List.copyOf(epochs.subList(1, epochs.size())));
    }
}
