package io.eventd.audit.model;

import io.eventd.audit.scope.EventPosition;
import java.util.BitSet;
import java.util.HashMap;
import java.util.Map;

/**
 * The records that the aggregator rejected because the registry did not know their schema. The registry may know it by
 * now, so the input alone does not determine their outcome.
 */
public final class UnknownSchemaRecords {
    private static final int BLOCK_SIZE = 4096;

    private final Map<Block, BitSet> offsetsByBlock = new HashMap<>();

    private record Block(int partitionIndex, long blockIndex) {
        static Block of(EventPosition position) {
            return new Block(position.partitionIndex(), Math.floorDiv(position.offset(), BLOCK_SIZE));
        }
    }

    public void add(EventPosition position) {
        offsetsByBlock
                .computeIfAbsent(Block.of(position), _ -> new BitSet())
                .set(Math.floorMod(position.offset(), BLOCK_SIZE));
    }

    public boolean contains(EventPosition position) {
        BitSet offsets = offsetsByBlock.get(Block.of(position));
        return offsets != null && offsets.get(Math.floorMod(position.offset(), BLOCK_SIZE));
    }
}
