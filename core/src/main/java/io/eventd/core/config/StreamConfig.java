package io.eventd.core.config;

import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The configuration of a stream, which derives rows from the union of the sources and streams in {@code from}. Its
 * steps run in the order of these components.
 */
public record StreamConfig(
        String name,
        List<String> from,
        @Nullable NamedExpression unnest,
        List<Lookup> lookups,
        List<Join> joins,
        @Nullable Sequence sequence,
        List<NamedExpression> fields,
        @Nullable String where)
        implements Serializable {

    /** Returns the names of the sources and streams that any of its steps reads directly. */
    public List<String> listInputNames() {
        List<String> names = new ArrayList<>(from);
        lookups.forEach(lookup -> names.add(lookup.table()));
        joins.forEach(join -> names.addAll(join.from()));
        return names;
    }

    /** Adds a table's row as the field {@code alias}. {@code key} has one expression for each field of the table's key. */
    public record Lookup(String alias, String table, List<String> key) implements Serializable {}

    /** Adds the earliest matching row as the field {@code alias} or, with {@code all}, gives a row for each match. */
    public record Join(String alias, List<String> from, String match, long withinMillis, long beforeMillis, boolean all)
            implements Serializable {}

    /** Orders each key's rows. If {@code expireMillis} is null, a key never starts afresh. */
    public record Sequence(List<String> by, @Nullable Long expireMillis) implements Serializable {}
}
