package io.eventd.core.multiset;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import io.eventd.core.bytes.ByteReader;
import io.eventd.core.bytes.ByteWriter;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.NavigableSet;
import java.util.Random;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class PagedMultisetTest {
    private final InMemoryPageStore store = new InMemoryPageStore();
    private final PagedMultiset multiset = new PagedMultiset(store);
    private final MultisetChanges changes = new MultisetChanges();

    /** The distinct elements, as the membership listener reports them. */
    private final NavigableSet<String> members = new TreeSet<>();

    private byte[] root = {};

    PagedMultisetTest() {
        changes.ensureCapacity(1);
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 3, 100, 3000})
    void matchesListOfElementsAndFreesAllPages(int prefixLength) {
        Random random = new Random(prefixLength);
        List<String> elements = new ArrayList<>();
        int maxBatchSize = prefixLength > 100 ? 40 : 400;
        for (int round = 0; round < 60 || !elements.isEmpty(); round++) {
            List<String> added = Stream.generate(() -> "p".repeat(prefixLength) + generateSuffix(random))
                    .limit(round < 60 ? random.nextInt(maxBatchSize) : 0)
                    .toList();
            elements.addAll(added);
            switch (random.nextInt(3)) {
                case 0 -> elements.sort(Comparator.naturalOrder());
                case 1 -> elements.sort(Comparator.reverseOrder());
                default -> Collections.shuffle(elements, random);
            }
            List<String> removed = elements.subList(0, Math.min(elements.size(), random.nextInt(maxBatchSize * 2 / 3)));
            applyChanges(added, removed);
            removed.clear();

            assertThat(members.equals(new TreeSet<>(elements))).isTrue();
            assertThat(multiset.isEmpty()).isEqualTo(elements.isEmpty());
            if (!elements.isEmpty()) {
                assertThat(toText(multiset.findFirstElement())).isEqualTo(members.first());
                assertThat(toText(multiset.findLastElement())).isEqualTo(members.last());
            }
        }
        assertThat(root).isEmpty();
        assertThat(store.pages).isEmpty();
    }

    @Test
    void smallMultisetNeedsNoPage() {
        applyChanges(List.of("a", "b", "a"), List.of());
        assertThat(members).containsExactly("a", "b");
        assertThat(store.pages).isEmpty();
    }

    @Test
    void heightIsLogarithmicForDescendingElementsLargerThanPage() {
        for (int index = 1255; index >= 1000; index--) {
            applyChanges(List.of(index + "x".repeat(4000)), List.of());
        }
        store.readCount = 0;
        assertThat(toText(multiset.findFirstElement())).startsWith("1000");
        assertThat(store.readCount).isLessThanOrEqualTo(8);
    }

    private void applyChanges(List<String> added, List<String> removed) {
        added.forEach(element -> addChange(element, 1));
        removed.forEach(element -> addChange(element, -1));
        ByteWriter buffer = new ByteWriter();
        changes.drainSorted(0, buffer);
        changes.clear(1);
        multiset.readRoot(ByteReader.of(root));
        multiset.applyChanges(ByteReader.of(buffer.toByteArray()), (element, sign) -> {
            assertThat(sign > 0 ? members.add(toText(element)) : members.remove(toText(element)))
                    .isTrue();
        });
        multiset.writeRoot(buffer.clear());
        root = buffer.toByteArray();
    }

    private void addChange(String element, int count) {
        changes.beginChange(0).write(element.getBytes(ISO_8859_1));
        changes.finishChange(0, count);
    }

    /** Few distinct bytes, so that elements repeat and are prefixes of each other. */
    private static String generateSuffix(Random random) {
        StringBuilder suffix = new StringBuilder();
        random.ints(random.nextInt(11), 0, 3).forEach(index -> suffix.append("\0a\u00ff".charAt(index)));
        return suffix.toString();
    }

    private static String toText(ByteReader element) {
        return new String(element.copyRemaining(), ISO_8859_1);
    }
}
