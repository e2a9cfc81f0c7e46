package io.eventd.core.json;

import java.io.InputStream;
import java.io.OutputStream;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JsonParser;
import tools.jackson.core.ObjectReadContext;
import tools.jackson.core.StreamReadConstraints;
import tools.jackson.core.TokenStreamFactory;
import tools.jackson.core.json.JsonFactory;
import tools.jackson.core.json.JsonReadFeature;

/**
 * Reuses one JSON parser for consecutive values, because creating a parser costs about as much as parsing a small
 * event. No value affects how the next is parsed. Not thread-safe.
 */
public final class ReusableJsonParser {
    /** A parser's symbol table keeps every property name, so the parser is replaced after this much input. */
    private static final long MAX_BYTES_PER_PARSER = 4 << 20;

    /** Supplies the bytes of the current value. */
    public interface ByteSource {
        /** Copies the next bytes into {@code buffer}. Returns their count, or -1 at the end of the value. */
        int read(byte[] buffer, int offset, int length);
    }

    private final StreamReadConstraints constraints;
    private final InputStream input;
    private final OutputStream nullOutput = OutputStream.nullOutputStream();
    private @Nullable JsonParser idleParser;
    private long bytesRead;

    public ReusableJsonParser(ByteSource source, int maxNestingDepth) {
        constraints = StreamReadConstraints.builder()
                .maxNestingDepth(maxNestingDepth)
                .maxNameLength(Integer.MAX_VALUE)
                .maxNumberLength(Integer.MAX_VALUE)
                .maxStringLength(Integer.MAX_VALUE)
                .build();
        input = new InputStream() {
            @Override
            public int read() {
                throw new UnsupportedOperationException("Single-byte reads are not supported.");
            }

            @Override
            public int read(byte[] buffer, int offset, int length) {
                int count = source.read(buffer, offset, length);
                bytesRead += count;
                return count;
            }
        };
    }

    /**
     * Returns a parser positioned before the next value. It is reused only if it is passed to {@link #releaseParser}.
     */
    public JsonParser acquireParser() {
        JsonParser parser = idleParser;
        idleParser = null;
        if (parser != null && bytesRead <= MAX_BYTES_PER_PARSER) {
            return parser;
        }
        bytesRead = 0;
        // A shared factory would pass its symbol table on to the next parser.
        return JsonFactory.builder()
                .streamReadConstraints(constraints)
                .enable(JsonReadFeature.ALLOW_NON_NUMERIC_NUMBERS)
                .disable(TokenStreamFactory.Feature.CHARSET_DETECTION)
                .disable(TokenStreamFactory.Feature.FAIL_ON_SYMBOL_HASH_OVERFLOW)
                .build()
                .createParser(ObjectReadContext.empty(), input);
    }

    /**
     * Releases a parser that has read a complete object or array. Returns the number of bytes that it buffered beyond
     * that value.
     */
    public int releaseParser(JsonParser parser) {
        idleParser = parser;
        return parser.releaseBuffered(nullOutput);
    }
}
