package io.eventd.formats.schema;

import io.eventd.core.event.FieldPath;
import io.eventd.formats.spi.FieldInventory;
import java.util.List;
import java.util.function.Supplier;

/** A type that a whole record can have. Instances are compared by identity. */
public final class RootType<I extends PayloadInput> {
    private final String name;
    private final DataType<I> type;
    private final Supplier<I> inputFactory;

    public RootType(String name, DataType<I> type, Supplier<I> inputFactory) {
        this.name = name;
        this.type = type;
        this.inputFactory = inputFactory;
    }

    public String getName() {
        return name;
    }

    /** Compiles the plan for {@code fields}. The path without segments names the whole record. */
    public PayloadReader createReader(List<FieldPath> fields) {
        return new CompiledPayloadReader<>(type, inputFactory.get(), fields);
    }

    public void addFields(FieldInventory inventory) {
        SchemaFields.addFields(type, inventory);
    }
}
