package io.keylock.redis;

import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.LockSupport;
import org.redisson.api.RTopic;
import org.redisson.api.RedissonClient;
import org.redisson.client.codec.StringCodec;

/**
 * The backend's one subscription, made when a key is first found busy. A release publishes the claim number of the next in
 * line to that waiter's instance. A message only saves time: waiters also ask again on a timer.
 */
final class Wakeups {

    /** One waiter's bell. It stays rung until the waiter looks, so a message that overtakes a reply is not lost. */
    static final class Bell {
        private final Thread thread = Thread.currentThread();
        volatile boolean rung;

        void ring() {
            rung = true;
            LockSupport.unpark(thread);
        }
    }

    private final Map<Long, Bell> bells = new ConcurrentHashMap<>();
    private final AtomicBoolean subscribed = new AtomicBoolean();
    private final RTopic topic;
    private final String channel;
    private volatile boolean closed;

    Wakeups(RedissonClient client, String channel) {
        this.topic = client.getTopic(channel, StringCodec.INSTANCE);
        // As the client's name mapper has left it.
        this.channel = topic.getChannelNames().get(0);
    }

    String channel() {
        return channel;
    }

    Bell add(long claim) {
        Bell bell = new Bell();
        bells.put(claim, bell);
        return bell;
    }

    void remove(long claim) {
        bells.remove(claim);
    }

    /** Subscribes in the background, unless that is done or under way. */
    void listen() {
        if (subscribed.get() || !subscribed.compareAndSet(false, true)) {
            return;
        }
        var unused = topic.addListenerAsync(String.class, (name, claim) -> ring(Long.parseLong(claim)))
                .whenComplete((id, failure) -> {
                    if (failure != null) {
                        subscribed.set(false);
                    } else if (closed) {
                        close();
                    } else {
                        // Whatever was published until now is lost.
                        bells.values().forEach(Bell::ring);
                    }
                });
    }

    void close() {
        closed = true;
        if (subscribed.get()) {
            var unused = topic.removeAllListenersAsync();
        }
    }

    private void ring(long claim) {
        Bell bell = bells.get(claim);
        if (bell != null) {
            bell.ring();
        }
    }
}
