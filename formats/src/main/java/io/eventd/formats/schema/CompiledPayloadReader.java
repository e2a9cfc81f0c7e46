package io.eventd.formats.schema;

import io.eventd.core.event.Event;
import io.eventd.core.event.FieldPath;
import io.eventd.core.json.DottedKeys;
import io.eventd.core.json.FieldPathTrie;
import io.eventd.core.result.RejectedException;
import io.eventd.core.result.RejectionReason;
import io.eventd.formats.spi.FieldVariants;
import java.io.IOException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Runs the plan that is compiled from one root type and the pipeline's fields. */
final class CompiledPayloadReader<I extends PayloadInput> implements PayloadReader {
    private final I input;
    private final Plan<I> plan;

    /** Null unless a path could name a map key that contains a dot. */
    private final @Nullable VariantPlan<I> variantPlan;

    private record Plan<I extends PayloadInput>(FieldPathTrie root, Projection<I> projection) {
        Plan(DataType<I> type, FieldPathTrie root) {
            this(root, Projection.compile(type, root));
        }
    }

    private record VariantPlan<I extends PayloadInput>(FieldVariants variants, Plan<I> plan) {}

    CompiledPayloadReader(DataType<I> type, I input, List<FieldPath> fields) {
        this.input = input;
        plan = new Plan<>(type, FieldPathTrie.of(fields));
        if (fields.stream()
                .flatMap(field -> DottedKeys.listVariants(field).stream().skip(1))
                .anyMatch(variant -> SchemaFields.containsPath(type, variant))) {
            FieldVariants variants = new FieldVariants(fields);
            variantPlan = new VariantPlan<>(variants, new Plan<>(type, variants.root));
        } else {
            variantPlan = null;
        }
    }

    @Override
    public void readPayload(byte[] bytes, int start, int end, Event event) {
        runPlan(plan, bytes, start, end, event);
        if (variantPlan != null) {
            runPlan(variantPlan.plan, bytes, start, end, variantPlan.variants.values);
            variantPlan.variants.fillNullFields(event);
        }
    }

    private void runPlan(Plan<I> compiled, byte[] bytes, int start, int end, Event event) {
        compiled.root.clearDescendants(event);
        input.begin(bytes, start, end);
        try {
            compiled.projection.read(input, event);
        } catch (IOException e) {
            throw new RejectedException(RejectionReason.MALFORMED, input.describeError(e));
        }
        input.finish();
    }
}
