package io.eventd.core.stored;

import io.eventd.core.FatalException;
import io.eventd.core.VersionedJson;
import io.eventd.core.journal.JournalEntry;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.node.ObjectNode;

/** Encodes a journal entry as a JSON object with its {@code type} and its {@code format} version. */
public final class JournalCodec {
    /** The only released version. A new one needs its own stored types, and a reader for these beside them. */
    private static final int FORMAT_VERSION = 1;

    private JournalCodec() {}

    public static byte[] encode(JournalEntry entry) {
        ObjectNode tree = JsonMapper.shared().valueToTree(StoredJournalEntry.from(entry));
        return JsonMapper.shared().writeValueAsBytes(tree.put("format", FORMAT_VERSION));
    }

    /** Throws a {@link FatalException} if the entry has an unsupported format version. */
    public static JournalEntry decode(byte[] json) {
        JsonNode tree = JsonMapper.shared().readTree(json);
        return VersionedJson.read(tree, FORMAT_VERSION, "A journal entry", StoredJournalEntry.class)
                .toDomain();
    }
}
