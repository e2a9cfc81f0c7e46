package io.eventd.redis.client;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.eventd.redis.store.RedisConnectionProvider;
import io.lettuce.core.RedisException;
import io.lettuce.core.pubsub.RedisPubSubAdapter;
import io.lettuce.core.pubsub.StatefulRedisPubSubConnection;
import java.io.IOException;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import java.util.function.LongSupplier;

/**
 * A subscription to change notifications. It never reconnects. It has its own client threads, so the action may block
 * on a read from Redis.
 *
 * <p>An open connection does not prove that notifications arrive: its peer may have vanished without a reset, or may
 * no longer be the master. {@link #awaitCaughtUp} therefore compares sequence numbers with the server that is read.
 */
public final class Subscription implements AutoCloseable {
    private static final Duration PING_TIMEOUT = Duration.ofSeconds(3);
    private static final long UNKNOWN_SEQUENCE = -1;

    private final RedisConnectionProvider redis;
    private final LongSupplier storedSequence;
    private final StatefulRedisPubSubConnection<byte[], byte[]> connection;
    private final AtomicLong receivedSequence = new AtomicLong(UNKNOWN_SEQUENCE);
    private volatile boolean missedNotification;

    /** @param storedSequence reads the last sequence number over the connection that results are read from */
    Subscription(
            RedisConnectionProvider redis,
            String channel,
            LongSupplier storedSequence,
            Consumer<ChangeNotification> action) {
        this.redis = redis;
        this.storedSequence = storedSequence;
        try {
            connection = redis.connectPubSub();
            connection.addListener(new RedisPubSubAdapter<>() {
                @Override
                public void message(byte[] ignored, byte[] message) {
                    deliverMessage(message, action);
                }
            });
            connection.sync().subscribe(channel.getBytes(UTF_8));
            connection.setTimeout(PING_TIMEOUT);
            long initialSequence = storedSequence.getAsLong();
            awaitPublishedMessages();
            receivedSequence.compareAndSet(UNKNOWN_SEQUENCE, initialSequence);
        } catch (RuntimeException e) {
            redis.close();
            throw e;
        }
    }

    /**
     * Waits until the action has received every change between the start of this subscription and this call. Returns
     * false if a change may have been missed; the subscription must then be replaced.
     */
    public boolean awaitCaughtUp() {
        long receivedBefore = receivedSequence.get();
        long expectedSequence = storedSequence.getAsLong();
        try {
            awaitPublishedMessages();
        } catch (RedisException _) {
            return false;
        }
        // A stored sequence number below one that was already received belongs to another server, or to older data.
        return receivedBefore <= expectedSequence && expectedSequence <= receivedSequence.get() && !missedNotification;
    }

    /** The reply to PING follows every message that was published before it. */
    private void awaitPublishedMessages() {
        connection.sync().ping();
    }

    private void deliverMessage(byte[] message, Consumer<ChangeNotification> action) {
        try {
            ChangeNotification notification = ChangeNotification.deserialize(message);
            long previousSequence = receivedSequence.getAndSet(notification.sequence());
            if (previousSequence != UNKNOWN_SEQUENCE && notification.sequence() != previousSequence + 1) {
                missedNotification = true;
            }
            action.accept(notification);
        } catch (IOException | RuntimeException _) {
            missedNotification = true;
        }
    }

    @Override
    public void close() {
        redis.close();
    }
}
