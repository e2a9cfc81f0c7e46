package io.eventd.formats.json;

import io.eventd.core.Limits;
import io.eventd.core.event.Event;
import io.eventd.core.event.FieldPath;
import io.eventd.core.event.Utf8;
import io.eventd.core.json.ElementSerializer;
import io.eventd.core.json.FieldPathTrie;
import io.eventd.core.json.JsonRecordParser;
import io.eventd.core.json.JsonTrieReader;
import io.eventd.core.result.RejectedException;
import io.eventd.core.result.RejectionReason;
import io.eventd.formats.spi.FieldVariants;
import io.eventd.formats.spi.TextFieldReader;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JacksonException;
import tools.jackson.core.JsonParser;
import tools.jackson.core.exc.StreamConstraintsException;
import tools.jackson.core.exc.UnexpectedEndOfInputException;

/** Reads the pipeline's fields from a JSON object. Other properties are checked for syntax but not decoded. */
final class JsonFieldReader extends TextFieldReader {
    private final FieldPathTrie root;
    private final JsonRecordParser recordParser = new JsonRecordParser(Limits.MAX_NESTING_DEPTH);
    private final List<FieldPath> fields;
    private final JsonTrieReader trieReader;

    /** Created for the first record that has a dotted key. */
    private @Nullable FieldVariants variants;

    JsonFieldReader(List<FieldPath> fields, Map<Integer, List<FieldPath>> unnestOnlyFields, List<String> nullLiterals) {
        this.fields = fields;
        Map<Integer, ElementSerializer> serializers = new HashMap<>();
        unnestOnlyFields.forEach(
                (fieldIndex, paths) -> serializers.put(fieldIndex, ElementSerializer.forInput(paths, nullLiterals)));
        root = FieldPathTrie.of(fields, serializers);
        trieReader = new JsonTrieReader(nullLiterals);
    }

    @Override
    protected boolean readFields(Event event, byte[] bytes, int start, int end) {
        int firstIndex = Utf8.skipWhitespace(bytes, start, end);
        if (bytes[firstIndex] != '{') {
            throw createMalformedError(
                    bytes[firstIndex] == '['
                            ? "the event is an array, not a JSON object"
                            : "the event is not a JSON object; for CSV, set source.format");
        }
        int trimmedEnd = Utf8.trimTrailingWhitespace(bytes, firstIndex, end);
        readObject(bytes, firstIndex, trimmedEnd, root, event);
        // A second pass, so that records with only nested fields cost nothing extra.
        if (trieReader.pollDottedKey()) {
            if (variants == null) {
                variants = new FieldVariants(fields);
            }
            readObject(bytes, firstIndex, trimmedEnd, variants.root, variants.values);
            variants.fillNullFields(event);
        }
        return true;
    }

    private void readObject(byte[] bytes, int start, int end, FieldPathTrie node, Event event) {
        JsonParser parser = recordParser.beginRecord(bytes, start, end);
        try {
            trieReader.readNode(parser, parser.nextToken(), node, event);
        } catch (StreamConstraintsException e) {
            throw new RejectedException(
                    RejectionReason.TOO_LARGE,
                    "the event is nested more than " + Limits.MAX_NESTING_DEPTH + " levels deep");
        } catch (UnexpectedEndOfInputException e) {
            throw createMalformedError("the JSON object is truncated");
        } catch (JacksonException e) {
            throw createMalformedError("invalid JSON: " + summarizeError(e));
        }
        if (!recordParser.finishRecord(parser)) {
            throw createMalformedError("text follows the JSON object");
        }
    }

    /**
     * Returns the first clause of Jackson's message, without advice on Jackson's settings or a position that includes
     * earlier records.
     */
    private static String summarizeError(JacksonException e) {
        String clause = e.getOriginalMessage()
                .split(": | \\(for | in \\[| starting at|\n", 2)[0]
                .replaceAll(" \\(code \\d+[^)]*\\)", "");
        return clause.length() > 100 ? clause.substring(0, 100) + "..." : clause;
    }
}
