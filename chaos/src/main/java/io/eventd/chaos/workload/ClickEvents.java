package io.eventd.chaos.workload;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.eventd.chaos.workload.Workload.Message;
import java.util.List;
import java.util.SplittableRandom;
import tools.jackson.databind.node.JsonNodeFactory;
import tools.jackson.databind.node.ObjectNode;

/** Clicks that are dated by their Kafka timestamps, so that trailing windows fill and empty during a run. */
final class ClickEvents {
    private static final List<String> PAGES = List.of("home", "search", "cart", "help");
    private static final int MAX_DELAY_MILLIS = 900;

    /** Exceeds the longest horizon, so that some clicks are outside it when they arrive. */
    private static final int MAX_LONG_DELAY_MILLIS = 20_000;

    private final String topic;
    private final SplittableRandom random;
    private long clickCount;

    ClickEvents(String topic, SplittableRandom random) {
        this.topic = topic;
        this.random = random;
    }

    /** Returns one click, which is sometimes duplicated in its partition. */
    List<Message> generateClick() {
        ObjectNode click = JsonNodeFactory.instance.objectNode().put("id", clickCount++);
        // The rare users are quiet for longer than the horizon, so their groups are withdrawn and return.
        click.put("userId", "user-" + (int) (12 * random.nextExponential()));
        click.put("page", PAGES.get(random.nextInt(PAGES.size())));
        click.put("delayMs", random.nextInt(random.nextInt(20) == 0 ? MAX_LONG_DELAY_MILLIS : MAX_DELAY_MILLIS));
        if (random.nextInt(30) == 0) {
            click.put("dwellMs", MarketplaceWorkload.INVALID_NUMBER);
        } else {
            click.put("dwellMs", random.nextInt(5000));
        }
        Message message = new Message(topic, click.toString().getBytes(UTF_8));
        return random.nextInt(50) == 0
                ? List.of(message, new Message(topic, null, message.value(), List.of(), true))
                : List.of(message);
    }
}
