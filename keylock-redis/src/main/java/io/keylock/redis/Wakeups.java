package io.keylock.redis;

import java.util.Map;
import java.util.StringTokenizer;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicReference;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;
import org.redisson.api.RTopic;
import org.redisson.api.RedissonClient;
import org.redisson.client.codec.StringCodec;

/**
 * The backend's one subscription, made when a key is first found busy. A release publishes the acquisition numbers of the next in
 * line to those waiters' channels. A message only saves time: waiters also ask again on a timer. So it does no harm that
 * copies of a JVM snapshot share a channel.
 */
final class Wakeups {

    /** One waiter's bell. It stays rung until the waiter looks, so a message that overtakes a reply is not lost. */
    static final class Bell {
        private final Thread thread = Thread.currentThread();
        volatile boolean rung;

        /** Too many {@link Askers} are ahead of it, so it takes no place in line until it is rung. */
        volatile boolean heldBack;

        void ring() {
            rung = true;
            LockSupport.unpark(thread);
        }
    }

    private final Map<Long, Bell> bells = new ConcurrentHashMap<>();

    /** Completes with the listener's id. */
    private final AtomicReference<@Nullable CompletableFuture<Integer>> subscription = new AtomicReference<>();

    private final RTopic topic;
    private final String channel;

    Wakeups(RedissonClient client, String channel) {
        this.topic = client.getTopic(channel, StringCodec.INSTANCE);
        this.channel = nameOf(client, channel);
    }

    /** As the client's name mapper leaves it. */
    static String nameOf(RedissonClient client, String channel) {
        return client.getTopic(channel, StringCodec.INSTANCE).getChannelNames().get(0);
    }

    String channel() {
        return channel;
    }

    Bell add(long acquisition) {
        Bell bell = new Bell();
        bells.put(acquisition, bell);
        return bell;
    }

    void remove(long acquisition) {
        bells.remove(acquisition);
    }

    /** Subscribes in the background, unless that is done or under way. */
    void listen() {
        CompletableFuture<Integer> listener = new CompletableFuture<>();
        if (!subscription.compareAndSet(null, listener)) {
            return;
        }
        var unused = topic.addListenerAsync(String.class, (name, numbers) -> ring(numbers))
                .whenComplete((id, failure) -> {
                    if (failure != null) {
                        subscription.compareAndSet(listener, null);
                    } else {
                        listener.complete(id);
                        // Whatever was published until now is lost.
                        bells.values().forEach(Bell::ring);
                    }
                });
    }

    /** Unsubscribes until a key is next found busy, unless another manager's caller is asking for one. */
    void rest() {
        CompletableFuture<Integer> listener = bells.isEmpty() ? subscription.getAndSet(null) : null;
        if (listener != null) {
            var unused = listener.thenCompose(id -> topic.removeListenerAsync(id));
        }
    }

    private void ring(String acquisitions) {
        for (StringTokenizer numbers = new StringTokenizer(acquisitions); numbers.hasMoreTokens(); ) {
            Bell bell = bells.get(Long.parseLong(numbers.nextToken()));
            if (bell != null) {
                bell.ring();
            }
        }
    }
}
