package io.eventd.core.event;

import java.io.Serializable;
import java.util.List;
import java.util.stream.Stream;

/** The path to a field of an event, such as {@code a.b[0]}. The empty path is the whole event. */
public record FieldPath(List<Segment> segments) implements Serializable {
    public FieldPath {
        // A sublist is not serializable.
        segments = List.copyOf(segments);
    }

    public sealed interface Segment extends Serializable {}

    public record Name(String name) implements Segment {}

    public record Index(int index) implements Segment {}

    public boolean startsWith(String name) {
        return !segments.isEmpty() && segments.getFirst().equals(new Name(name));
    }

    /** Returns the path relative to its first segment, which may be empty. */
    public FieldPath dropFirst() {
        return new FieldPath(segments.subList(1, segments.size()));
    }

    public FieldPath append(FieldPath suffix) {
        return new FieldPath(
                Stream.concat(segments.stream(), suffix.segments.stream()).toList());
    }

    /** Returns the path in expression syntax, without quotes. */
    @Override
    public String toString() {
        StringBuilder text = new StringBuilder();
        for (Segment segment : segments) {
            switch (segment) {
                case Name(String name) -> text.append(text.isEmpty() ? "" : ".").append(name);
                case Index(int index) -> text.append('[').append(index).append(']');
            }
        }
        return text.toString();
    }
}
