package io.eventd.formats.spi;

import io.eventd.core.event.FieldPath;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Predicate;

/** Tracks which of the pipeline's fields have not occurred yet, and a bounded set of the field names that have. */
public final class FieldInventory {
    private static final int MAX_NAME_COUNT = 2000;
    private static final int MAX_NAME_LENGTH = 200;

    private final List<FieldPath> roots;
    private final List<FieldPath> missingFields;
    private final Set<String> names = new TreeSet<>();

    /** @param roots the paths in a record at which an event may be; the empty path is the record itself */
    public FieldInventory(List<FieldPath> roots, List<FieldPath> fields) {
        this.roots = roots;
        missingFields = new ArrayList<>(fields);
    }

    /** Marks the fields whose path in the record matches {@code isPresent}. */
    public void markPresent(Predicate<FieldPath> isPresent) {
        missingFields.removeIf(
                field -> roots.stream().map(root -> root.append(field)).anyMatch(isPresent));
    }

    /** Lets a scanner skip formatting a name that {@link #addName} would discard. */
    public boolean acceptsName(int length) {
        return names.size() < MAX_NAME_COUNT && length <= MAX_NAME_LENGTH;
    }

    public void addName(String name) {
        for (FieldPath root : roots) {
            String prefix = root.segments().isEmpty() ? "" : root + ".";
            if (acceptsName(name.length()) && name.startsWith(prefix)) {
                names.add(name.substring(prefix.length()));
            }
        }
    }

    public boolean hasMissingFields() {
        return !missingFields.isEmpty();
    }

    public List<FieldPath> getMissingFields() {
        return Collections.unmodifiableList(missingFields);
    }

    /** Returns the names in alphabetical order. */
    public Set<String> getNames() {
        return Collections.unmodifiableSet(names);
    }
}
