package io.eventd.core.topn;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Random;
import java.util.TreeSet;
import org.junit.jupiter.api.Test;

class TopNBufferTest {
    @Test
    void offerReturnsRejectedOrEvictedEntry() {
        TopNBuffer<Integer> buffer = new TopNBuffer<>(2);
        assertThat(buffer.offer(5)).isNull();
        assertThat(buffer.offer(3)).isNull();
        assertThat(buffer.offer(4)).isEqualTo(5);
        assertThat(buffer.offer(6)).isEqualTo(6);
        assertThat(buffer.threshold()).isEqualTo(5);
        assertThat(buffer.getTop(9)).containsExactly(3, 4);
    }

    @Test
    void topIsIncompleteAfterRemovalOnlyIfEntriesWereEvicted() {
        TopNBuffer<Integer> buffer = new TopNBuffer<>(2);
        buffer.offer(1);
        assertThat(buffer.hasCompleteTop(2)).isTrue();
        buffer.offer(2);
        buffer.offer(3);
        buffer.removeIf(entry -> entry == 1);
        buffer.offer(4);
        assertThat(buffer.hasCompleteTop(1)).isTrue();
        assertThat(buffer.hasCompleteTop(2)).isFalse();
    }

    @Test
    void contentsAreAlwaysAPrefixOfTheSortedSet() {
        Random random = new Random(1);
        for (int run = 0; run < 200; run++) {
            TopNBuffer<Integer> buffer = new TopNBuffer<>(5);
            TreeSet<Integer> expected = new TreeSet<>();
            for (int update = 0; update < 100; update++) {
                int entry = random.nextInt(30);
                if (expected.add(entry)) {
                    buffer.offer(entry);
                } else {
                    expected.remove(entry);
                    buffer.remove(entry);
                }
                int limit = buffer.hasCompleteTop(3) ? 3 : buffer.size();
                assertThat(buffer.getTop(limit))
                        .isEqualTo(expected.stream().limit(limit).toList());
            }
        }
    }
}
