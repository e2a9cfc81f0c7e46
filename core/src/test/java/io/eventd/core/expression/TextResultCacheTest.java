package io.eventd.core.expression;

import static org.assertj.core.api.Assertions.assertThat;

import io.eventd.core.value.Value;
import java.util.Random;
import org.junit.jupiter.api.Test;

class TextResultCacheTest {
    private int callCount;

    private final TextResultCache cache = new TextResultCache(text -> {
        callCount++;
        return text.text().endsWith("0") ? new Value() : new Value().setText(text.text() + "!");
    });

    @Test
    void computesRepeatedTextOnce() {
        for (String text : new String[] {"a", "", "10", "a", "10", ""}) {
            assertResult(text);
        }

        assertThat(callCount).isEqualTo(3);
    }

    @Test
    void retainsNoLongText() {
        assertResult("x".repeat(2000));
        assertResult("x".repeat(2000));

        assertThat(callCount).isEqualTo(2);
    }

    @Test
    void evictsEntriesAndKeepsResultsCorrect() {
        int textCount = 10_000;
        int lookupCount = 50_000;
        new Random(1).ints(lookupCount, 0, textCount).forEach(number -> assertResult("x".repeat(300) + number));

        assertThat(callCount).isStrictlyBetween(textCount, lookupCount);
    }

    private void assertResult(String text) {
        Value result = cache.computeResult(new Value().setText(text));

        assertThat(result.isNull() ? null : result.text()).isEqualTo(text.endsWith("0") ? null : text + "!");
    }
}
