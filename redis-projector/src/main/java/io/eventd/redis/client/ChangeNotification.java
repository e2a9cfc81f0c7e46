package io.eventd.redis.client;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.eventd.core.result.MetricRecord;
import io.eventd.redis.store.ResultNamespace;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.msgpack.core.MessagePack;
import org.msgpack.core.MessageUnpacker;
import org.msgpack.value.ValueType;

/**
 * The changes that one batch made to one namespace, in order. One such message costs Redis far less than one message
 * per result.
 *
 * @param sequence one more than that of the pipeline's previous notification, unless Redis has lost data
 */
public record ChangeNotification(long sequence, String metric, ResultNamespace namespace, List<Change> changes) {
    /** A group's new payload, which is null if its result was retracted. */
    public record Change(String group, @Nullable String payload) {}

    /**
     * Parses a message from {@code apply.lua}: the sequence number, the metric, the namespace, the groups, and their values (false if not
     * applied).
     */
    static ChangeNotification deserialize(byte[] message) throws IOException {
        try (MessageUnpacker in = MessagePack.newDefaultUnpacker(message)) {
            long sequence = in.unpackLong();
            String metric = in.unpackString();
            ResultNamespace namespace = ResultNamespace.parse(in.unpackString());
            List<String> groups = new ArrayList<>();
            for (int remaining = in.unpackArrayHeader(); remaining > 0; remaining--) {
                groups.add(in.unpackString());
            }
            in.unpackArrayHeader();
            List<Change> changes = new ArrayList<>();
            for (String group : groups) {
                if (in.getNextFormat().getValueType() == ValueType.STRING) {
                    changes.add(new Change(group, extractPayload(namespace, in.unpackString())));
                } else {
                    in.skipValue();
                }
            }
            return new ChangeNotification(sequence, metric, namespace, changes);
        }
    }

    private static @Nullable String extractPayload(ResultNamespace namespace, String storedValue) {
        if (storedValue.isEmpty()) {
            return null;
        }
        return namespace.equals(ResultNamespace.LATEST)
                ? MetricRecord.parse(storedValue.getBytes(UTF_8)).payload()
                : storedValue;
    }
}
