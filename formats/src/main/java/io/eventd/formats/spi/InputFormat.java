package io.eventd.formats.spi;

import io.eventd.core.event.Event;
import io.eventd.core.event.FieldPath;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Everything that depends on a source's format. An instance holds the format's settings and is immutable. To add a
 * format, implement this interface and register it in {@code InputFormats.of}.
 */
public interface InputFormat {
    /** Creates a reader that decodes each of {@code fields} into the event field with the same index. */
    FieldReader createFieldReader(List<FieldPath> fields);

    /**
     * Creates a reader that may decode some arrays with an {@link io.eventd.core.json.ElementSerializer}.
     *
     * @param unnestOnlyFields the element paths of those arrays, by field index
     */
    default FieldReader createFieldReader(List<FieldPath> fields, Map<Integer, List<FieldPath>> unnestOnlyFields) {
        return createFieldReader(fields);
    }

    /** Like {@link #createFieldReader}, for records that Kafka Connect wrote, such as Debezium's envelopes. */
    default FieldReader createEnvelopeReader(List<FieldPath> fields) {
        return createFieldReader(fields);
    }

    /**
     * Creates a reader for record keys that have a schema id, which it gets as the value. Returns empty if the source
     * cannot resolve such ids.
     */
    default Optional<FieldReader> createKeyReader(List<FieldPath> fields) {
        return Optional.empty();
    }

    /** Returns the names of the {@link RecordHeaders} on which decoding depends. */
    List<String> getHeaderNames();

    /** Returns empty if the records are text, which needs no rendering. */
    default Optional<RecordRenderer> createRenderer() {
        return Optional.empty();
    }

    FieldScanner createFieldScanner();

    /**
     * Adds the fields that the source's schema file, or the registry's latest schema of each topic, declares. Returns
     * false if the source has neither.
     *
     * @throws io.eventd.core.EventdException if the registry does not return a usable schema
     */
    default boolean addSchemaFields(List<String> topics, FieldInventory inventory) {
        return false;
    }

    /**
     * Checks that the start of a file is in this format, so that a wrong file causes one error and not a dead letter
     * for each line. Consumes no input.
     *
     * @throws io.eventd.core.FatalException if the file is in another format
     */
    void checkFile(LookaheadBuffer input);

    /** Opens a file that has passed {@link #checkFile}. The pipeline's {@code fields} may help to detect its layout. */
    RecordReader openFile(LookaheadBuffer input, List<FieldPath> fields);

    /** Returns the layout of a file into which a record with this {@link RecordHeaders#LAYOUT} can be exported. */
    FileLayout getExportLayout(byte @Nullable [] layoutHeader);

    /** Returns the bytes of a record in an exported file, including its delimiter. */
    byte[] encodeExportRecord(Event event);

    /**
     * Returns the settings that affect decoding, as canonical text by setting name. An upgrade keeps the state only if
     * they are unchanged, and their digest is stored. So existing entries must never change, and a new setting must add
     * an entry only when it is set.
     */
    Map<String, String> getFingerprint();
}
