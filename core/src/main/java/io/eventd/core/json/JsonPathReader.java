package io.eventd.core.json;

import io.eventd.core.Limits;
import io.eventd.core.event.Event;
import io.eventd.core.event.FieldPath;
import io.eventd.core.value.Value;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JsonParser;
import tools.jackson.core.JsonToken;

/**
 * Reads several paths from a {@link Value} that holds JSON, or from each of its elements, in one pass. A path also
 * matches its {@link DottedKeys dotted keys}, and the empty path is the value itself. Not thread-safe.
 */
public final class JsonPathReader {
    private final List<FieldPath> paths = new ArrayList<>();
    private final List<FieldPath> variants = new ArrayList<>();

    /** By path index, the end of that path's range in {@link #variants}. */
    private int[] variantEnds = {};

    private final Supplier<JsonTrieReader> readerFactory;
    private @Nullable CompiledPaths compiled;

    private record CompiledPaths(FieldPathTrie root, Event values, JsonTrieReader reader, JsonRecordParser parser) {}

    /** @param nullLiterals the texts that read as null */
    public JsonPathReader(List<String> nullLiterals) {
        this(() -> JsonTrieReader.forTypedJson(nullLiterals));
    }

    JsonPathReader(Supplier<JsonTrieReader> readerFactory) {
        this.readerFactory = readerFactory;
    }

    /** Returns the path's index, which counts the distinct paths from 0. It must be called before the first read. */
    public int registerPath(FieldPath path) {
        if (!paths.contains(path)) {
            paths.add(path);
            variants.addAll(DottedKeys.listVariants(path));
            variantEnds = Arrays.copyOf(variantEnds, paths.size());
            variantEnds[paths.size() - 1] = variants.size();
        }
        return paths.indexOf(path);
    }

    /** Returns the registered paths, by path index. */
    public List<FieldPath> listPaths() {
        return List.copyOf(paths);
    }

    int getPathCount() {
        return variantEnds.length;
    }

    /** Reads the paths from {@code value}, and returns it. The paths below a scalar are null. */
    public Value readPaths(Value value) {
        CompiledPaths state = getCompiled();
        if (value.kind() == Value.Kind.JSON) {
            JsonParser parser = beginParsing(state, value);
            state.reader().readNode(parser, parser.nextToken(), state.root(), state.values());
            state.parser().finishRecord(parser);
        } else {
            state.root().clearDescendants(state.values());
            for (int variantIndex : state.root().fieldIndexes) {
                state.values().getField(variantIndex).set(value);
            }
        }
        return value;
    }

    /** Reads the paths from each element of the JSON array {@code array}, and calls {@code elementListener} after each. */
    public void readElements(Value array, Runnable elementListener) {
        CompiledPaths state = getCompiled();
        JsonParser parser = beginParsing(state, array);
        parser.nextToken();
        readElements(parser, elementListener);
        state.parser().finishRecord(parser);
    }

    /** Reads the elements of the array that starts at the current token. */
    void readElements(JsonParser parser, Runnable elementListener) {
        CompiledPaths state = getCompiled();
        for (JsonToken token = parser.nextToken(); token != JsonToken.END_ARRAY; token = parser.nextToken()) {
            state.reader().readNode(parser, token, state.root(), state.values());
            elementListener.run();
        }
    }

    /** Returns a path's value from the last read. It is valid until the next read. */
    public Value getValue(int pathIndex) {
        CompiledPaths state = getCompiled();
        int variantIndex = pathIndex == 0 ? 0 : variantEnds[pathIndex - 1];
        while (variantIndex < variantEnds[pathIndex] - 1
                && state.values().getField(variantIndex).isNull()) {
            variantIndex++;
        }
        return state.values().getField(variantIndex);
    }

    private static JsonParser beginParsing(CompiledPaths state, Value json) {
        return state.parser()
                .beginRecord(json.typedJson().array(), 0, json.typedJson().size());
    }

    private CompiledPaths getCompiled() {
        if (compiled == null) {
            compiled = new CompiledPaths(
                    FieldPathTrie.of(variants),
                    new Event(variants.size()),
                    readerFactory.get(),
                    new JsonRecordParser(Limits.MAX_NESTING_DEPTH));
        }
        return compiled;
    }
}
