package io.eventd.core.expression;

import io.eventd.core.bytes.ByteReader;
import io.eventd.core.bytes.ByteWriter;
import io.eventd.core.bytes.BytesDictionary;
import io.eventd.core.value.Value;
import java.util.Arrays;
import java.util.function.UnaryOperator;

/**
 * Caches the results of an expensive, deterministic function of a text, because URLs and user agents repeat. It is
 * cleared when it is full. Not thread-safe.
 */
final class TextResultCache {
    private static final long MAX_HEAP_BYTES = 2 << 20;
    private static final int MAX_ENTRY_BYTES = 2 << 10;

    private final UnaryOperator<Value> function;
    private final BytesDictionary texts = new BytesDictionary();
    private final ByteWriter results = new ByteWriter();
    private final ByteReader resultReader = new ByteReader();
    private final Value cachedResult = new Value();

    /** The offset in {@link #results} for each index of {@link #texts}. */
    private int[] resultOffsets = new int[16];

    TextResultCache(UnaryOperator<Value> function) {
        this.function = function;
    }

    /** The result is valid until the next call. */
    Value computeResult(Value text) {
        int textIndex = texts.indexOf(text.utf8().array(), 0, text.utf8().size());
        if (textIndex >= 0) {
            resultReader.wrap(results).skip(resultOffsets[textIndex]);
            return cachedResult.read(resultReader);
        }
        Value result = function.apply(text);
        int resultBytes = result.kind() == Value.Kind.TEXT ? result.utf8().size() : 0;
        if (text.utf8().size() + resultBytes <= MAX_ENTRY_BYTES) {
            addEntry(text, result);
        }
        return result;
    }

    private void addEntry(Value text, Value result) {
        if (texts.estimateHeapBytes() + results.size() > MAX_HEAP_BYTES) {
            texts.clear();
            results.clear();
        }
        int textIndex = texts.add(text.utf8());
        if (textIndex == resultOffsets.length) {
            resultOffsets = Arrays.copyOf(resultOffsets, 2 * textIndex);
        }
        resultOffsets[textIndex] = results.size();
        result.write(results);
    }
}
