package io.eventd.audit.sort;

import io.eventd.core.bytes.ByteReader;
import java.util.Iterator;
import java.util.Objects;
import java.util.function.Function;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Iterates over a sorter's rows as objects, with one element of lookahead. Closes the sorter after the last row. */
public final class PeekingIterator<T> {
    private final ExternalSorter sorter;
    private final Iterator<byte[]> sortedRows;
    private final Function<ByteReader, T> parser;
    private @Nullable T next;

    public PeekingIterator(ExternalSorter sorter, Function<ByteReader, T> parser) {
        this.sorter = sorter;
        this.sortedRows = sorter.sortRows();
        this.parser = parser;
        advance();
    }

    public boolean hasNext() {
        return next != null;
    }

    public boolean hasNext(Predicate<T> condition) {
        return next != null && condition.test(next);
    }

    public T peek() {
        return Objects.requireNonNull(next);
    }

    public T next() {
        T current = peek();
        advance();
        return current;
    }

    private void advance() {
        if (sortedRows.hasNext()) {
            next = parser.apply(ByteReader.of(sortedRows.next()));
        } else {
            next = null;
            sorter.close();
        }
    }
}
