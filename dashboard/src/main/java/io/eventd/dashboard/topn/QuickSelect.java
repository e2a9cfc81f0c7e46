package io.eventd.dashboard.topn;

import java.util.Collections;
import java.util.List;
import java.util.concurrent.ThreadLocalRandom;

/** Hoare's selection algorithm, which finds a page of a list in linear time. */
final class QuickSelect {
    private QuickSelect() {}

    /** Moves the element that sorts at {@code index} there, with the lesser ones before it and the greater ones after it. */
    static <T extends Comparable<T>> void partitionAt(List<T> elements, int index) {
        int low = 0;
        int high = elements.size() - 1;
        while (low < high) {
            T pivot = elements.get(ThreadLocalRandom.current().nextInt(low, high + 1));
            int left = low;
            int right = high;
            while (left <= right) {
                while (elements.get(left).compareTo(pivot) < 0) {
                    left++;
                }
                while (elements.get(right).compareTo(pivot) > 0) {
                    right--;
                }
                if (left <= right) {
                    Collections.swap(elements, left++, right--);
                }
            }
            if (right < index) {
                low = left;
            }
            if (index < left) {
                high = right;
            }
        }
    }
}
