package io.eventd.formats.spi;

import io.eventd.core.event.Event;
import io.eventd.core.event.FieldPath;
import io.eventd.core.json.DottedKeys;
import io.eventd.core.json.FieldPathTrie;
import io.eventd.core.value.Value;
import java.util.ArrayList;
import java.util.List;

/** The {@link DottedKeys variants} of the pipeline's fields other than the nested one, with their decoded values. */
public final class FieldVariants {
    public final FieldPathTrie root;

    /** Has one field for each variant. */
    public final Event values;

    /** The index of the pipeline's field for each variant. */
    private final int[] fieldIndexes;

    public FieldVariants(List<FieldPath> fields) {
        List<FieldPath> variants = new ArrayList<>();
        List<Integer> indexes = new ArrayList<>();
        for (int fieldIndex = 0; fieldIndex < fields.size(); fieldIndex++) {
            List<FieldPath> paths = DottedKeys.listVariants(fields.get(fieldIndex));
            for (FieldPath variant : paths.subList(1, paths.size())) {
                variants.add(variant);
                indexes.add(fieldIndex);
            }
        }
        root = FieldPathTrie.of(variants);
        values = new Event(variants.size());
        fieldIndexes = indexes.stream().mapToInt(Integer::intValue).toArray();
    }

    /** Sets each null field of {@code event} to the first of its variants that is not null. */
    public void fillNullFields(Event event) {
        for (int variantIndex = 0; variantIndex < fieldIndexes.length; variantIndex++) {
            Value field = event.getField(fieldIndexes[variantIndex]);
            if (field.isNull()) {
                field.set(values.getField(variantIndex));
            }
        }
    }
}
