package io.eventd.core.json;

import io.eventd.core.event.Event;
import io.eventd.core.event.FieldPath;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.sym.PropertyNameMatcher;
import tools.jackson.core.sym.SimpleNameMatcher;

/** A trie of the pipeline's field paths, which is traversed in step with a value. */
public final class FieldPathTrie {
    /** The field indexes of the paths that end at this node. */
    public final int[] fieldIndexes;

    /** The field indexes of the paths that continue below this node. */
    public final int[] descendantFieldIndexes;

    /** Whether this node's property name joins several names of a path, as "a.b" does for {@code a.b}. */
    final boolean isDottedKey;

    private final PropertyNameMatcher nameMatcher;
    final PropertyNameReader nameReader;

    /** The name of each of {@link #propertyChildren}. */
    public final List<String> propertyNames;

    public final FieldPathTrie[] propertyChildren;

    /** The array index of each of {@link #elementChildren}, in ascending order. */
    public final int[] arrayIndexes;

    public final FieldPathTrie[] elementChildren;

    /** Null unless an array at this node is read only by one {@code unnest}, and no path continues below it. */
    final @Nullable ElementSerializer elementSerializer;

    /** The field index if reading this node does nothing but set that one field, or else -1. */
    final int plainFieldIndex;

    public static FieldPathTrie of(List<FieldPath> fields) {
        return of(fields, Map.of());
    }

    /** Creates a trie in which an array may be decoded by the one of {@code serializers} that has its field index. */
    public static FieldPathTrie of(List<FieldPath> fields, Map<Integer, ElementSerializer> serializers) {
        return new FieldPathTrie(
                fields, serializers, IntStream.range(0, fields.size()).boxed().toList(), 0, false);
    }

    private FieldPathTrie(
            List<FieldPath> fields,
            Map<Integer, ElementSerializer> serializers,
            List<Integer> subtreeFieldIndexes,
            int depth,
            boolean isDottedKey) {
        this.isDottedKey = isDottedKey;
        Set<String> dottedKeys = new HashSet<>();
        Map<String, List<Integer>> byName = new TreeMap<>();
        Map<Integer, List<Integer>> byIndex = new TreeMap<>();
        Map<Boolean, List<Integer>> byEndsHere = subtreeFieldIndexes.stream()
                .collect(Collectors.partitioningBy(
                        fieldIndex -> fields.get(fieldIndex).segments().size() == depth));
        fieldIndexes = toArray(byEndsHere.getOrDefault(true, List.of()));
        descendantFieldIndexes = toArray(byEndsHere.getOrDefault(false, List.of()));
        boolean isSingleField = fieldIndexes.length == 1 && descendantFieldIndexes.length == 0;
        elementSerializer = isSingleField ? serializers.get(fieldIndexes[0]) : null;
        plainFieldIndex = isSingleField && elementSerializer == null && !isDottedKey ? fieldIndexes[0] : -1;
        for (int fieldIndex : descendantFieldIndexes) {
            dottedKeys.addAll(DottedKeys.listKeys(fields.get(fieldIndex), depth));
            switch (fields.get(fieldIndex).segments().get(depth)) {
                case FieldPath.Name(String name) ->
                    byName.computeIfAbsent(name, key -> new ArrayList<>()).add(fieldIndex);
                case FieldPath.Index(int index) ->
                    byIndex.computeIfAbsent(index, key -> new ArrayList<>()).add(fieldIndex);
            }
        }
        dottedKeys.forEach(key -> byName.putIfAbsent(key, List.of()));
        propertyNames = List.copyOf(byName.keySet());
        nameMatcher = SimpleNameMatcher.construct(Locale.ROOT, propertyNames);
        nameReader = new PropertyNameReader(nameMatcher);
        propertyChildren = byName.entrySet().stream()
                .map(child -> new FieldPathTrie(
                        fields, serializers, child.getValue(), depth + 1, dottedKeys.contains(child.getKey())))
                .toArray(FieldPathTrie[]::new);
        arrayIndexes = toArray(byIndex.keySet());
        elementChildren = byIndex.values().stream()
                .map(childFieldIndexes -> new FieldPathTrie(fields, serializers, childFieldIndexes, depth + 1, false))
                .toArray(FieldPathTrie[]::new);
    }

    public @Nullable FieldPathTrie findProperty(String name) {
        int childIndex = nameMatcher.matchName(name);
        return childIndex < 0 ? null : propertyChildren[childIndex];
    }

    /** Copies the first of the fields that end at this node to the others. */
    public void copyFirstField(Event event) {
        for (int i = 1; i < fieldIndexes.length; i++) {
            event.getField(fieldIndexes[i]).set(event.getField(fieldIndexes[0]));
        }
    }

    public void clearDescendants(Event event) {
        for (int fieldIndex : descendantFieldIndexes) {
            event.getField(fieldIndex).setNull();
        }
    }

    private static int[] toArray(Collection<Integer> numbers) {
        return numbers.stream().mapToInt(Integer::intValue).toArray();
    }
}
