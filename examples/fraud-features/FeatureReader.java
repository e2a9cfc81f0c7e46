import io.lettuce.core.RedisClient;
import io.lettuce.core.RedisException;
import io.lettuce.core.ScriptOutputType;
import io.lettuce.core.api.sync.RedisCommands;
import java.time.Duration;
import java.time.Instant;
import java.util.List;

/** Reads a card's features with Lettuce. One instance can serve all threads. */
public record FeatureReader(RedisCommands<String, String> redis) {
    private static final Duration MAX_AGE = Duration.ofSeconds(15);

    // One script reads both keys, so that Redis cannot lose data between the two reads.
    private static final String SCRIPT = "return {redis.call('HGET', KEYS[1], ARGV[1]), redis.call('GET', KEYS[2])}";

    public sealed interface Result {}

    public record Features(String json) implements Result {}

    /** The card has had no payment within the horizon, so its counts are zero. */
    public record NoActivity() implements Result {}

    /** The features are unknown. Apply a fallback rule, and do not score the card as inactive. */
    public record Unavailable(String reason) implements Result {}

    public Result readFeatures(String cardId) {
        String group = cardId.replace("%", "%25").replace(":", "%3A");
        String[] keys = {"fraud:closed-through-by-metric", "fraud:metrics:card:current:" + group};
        List<String> reply;
        try {
            reply = redis.eval(SCRIPT, ScriptOutputType.MULTI, keys, "card");
        } catch (RedisException e) {
            return new Unavailable("cannot read from Redis: " + e.getMessage());
        }
        if (reply.get(0) == null) {
            return new Unavailable("the pipeline is starting, or Redis is being rebuilt");
        }
        Instant asOf = Instant.ofEpochMilli(Long.parseLong(reply.get(0)));
        if (Duration.between(asOf, Instant.now()).abs().compareTo(MAX_AGE) > 0) {
            return new Unavailable("the pipeline is down or catching up, or a clock is wrong: as of " + asOf);
        }
        return reply.get(1) == null ? new NoActivity() : new Features(reply.get(1));
    }

    /** The arguments are a Redis URI and a card id. */
    static void main(String[] arguments) {
        try (RedisClient client = RedisClient.create(arguments[0])) {
            var connection = client.connect();
            connection.setTimeout(Duration.ofSeconds(1));
            IO.println(new FeatureReader(connection.sync()).readFeatures(arguments[1]));
        }
    }
}
