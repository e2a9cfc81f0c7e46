package io.eventd.core.aggregate;

import io.eventd.core.bytes.ByteReader;
import io.eventd.core.multiset.PagedMultiset;
import io.eventd.core.value.Value;

/**
 * Selects extrema of an input that retracts. An element is a tuple of {@link OrderedValueCodec} that ends with the
 * row's result. The summary has the result of the least or greatest element for each of the given kinds.
 */
abstract class CountedExtremumAccumulators extends CountedValueAccumulators {
    final OrderedValueCodec codec = new OrderedValueCodec();
    private final ExtremumKind[] kinds;

    CountedExtremumAccumulators(ExtremumKind... kinds) {
        super(kinds.length);
        this.kinds = kinds;
    }

    @Override
    final void updateMultiset(PagedMultiset multiset, ByteReader sortedChanges, Value[] summary) {
        multiset.applyChanges(sortedChanges, (element, sign) -> {});
        for (int index = 0; index < kinds.length && !multiset.isEmpty(); index++) {
            codec.readLastValue(
                    kinds[index] == ExtremumKind.MIN ? multiset.findFirstElement() : multiset.findLastElement(),
                    summary[index]);
        }
    }
}
