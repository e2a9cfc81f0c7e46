package io.eventd.chaos.workload;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.eventd.chaos.workload.Workload.Message;
import java.math.BigDecimal;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.node.JsonNodeFactory;
import tools.jackson.databind.node.ObjectNode;

/** The changes to a database table of customers, in Debezium's JSON envelopes. */
final class CustomerChanges {
    /** The later tiers are rare, so their groups are often withdrawn. */
    private static final List<String> TIERS = List.of("basic", "silver", "gold", "platinum", "diamond", "founder");

    private static final int MAX_REDELIVERED_CHANGES = 5;

    private final String topic;
    private final SplittableRandom random;
    private final Deque<Message> recentMessages = new ArrayDeque<>();
    private long logOffset;

    CustomerChanges(String topic, SplittableRandom random) {
        this.topic = topic;
        this.random = random;
    }

    /** Omits every tenth user, whose orders therefore find no customer. */
    List<Message> generateSnapshot() {
        return IntStream.range(0, OrderWorkload.USER_COUNT)
                .filter(userIndex -> userIndex % 10 != 9)
                .mapToObj(userIndex -> createChange("r", "user-" + userIndex))
                .toList();
    }

    /** Returns an update, a deletion with its tombstone or, as after a restart of the connector, the last messages again. */
    List<Message> generateChange() {
        if (!recentMessages.isEmpty() && random.nextInt(50) == 0) {
            return List.copyOf(recentMessages);
        }
        String id = "user-" + random.nextInt(OrderWorkload.USER_COUNT);
        List<Message> messages = random.nextInt(8) == 0
                ? List.of(createChange("d", id), createMessage(id, null))
                : List.of(createChange("u", id));
        recentMessages.addAll(messages);
        while (recentMessages.size() > MAX_REDELIVERED_CHANGES) {
            recentMessages.remove();
        }
        return messages;
    }

    private Message createChange(String operation, String id) {
        ObjectNode envelope = JsonNodeFactory.instance.objectNode().put("op", operation);
        envelope.putNull("before").putNull("after").putObject("source").put("lsn", ++logOffset);
        if (operation.equals("d")) {
            envelope.putObject("before").put("id", id);
        } else {
            envelope.putObject("after")
                    .put("id", id)
                    .put("tier", TIERS.get(Math.min(TIERS.size() - 1, (int) random.nextExponential())))
                    .put("balance", BigDecimal.valueOf(random.nextInt(100_000), 2));
        }
        return createMessage(id, envelope.toString().getBytes(UTF_8));
    }

    private Message createMessage(String id, byte @Nullable [] value) {
        String key = JsonNodeFactory.instance.objectNode().put("id", id).toString();
        return new Message(topic, key, value, List.of(), false);
    }
}
