package io.keylock.redis;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;

/**
 * One acquisition as Redis knows it: a key, an instance, and a number that the instance never uses again. So its commands
 * may be repeated, and giving up is always safe, whatever became of the earlier ones. It also ends that instance's
 * earlier claims on the key.
 */
final class Claim {

    /** What the claims of one backend share. */
    record Client(Link link, Upkeep upkeep, Wakeups wakeups, Duration lease, String instance, String holder) {}

    final Client client;
    final String key;
    final long number;

    /** An acquire went unanswered, and could still arrive after the release. */
    private volatile boolean inDoubt;

    /** Tells its grant from a second one, which a late acquire may get after the first was lost. */
    private volatile long stamp;

    Claim(Client client, String key, long number) {
        this.client = client;
        this.key = key;
        this.number = number;
    }

    /** Takes the lock, or else a place in line for that long. */
    CompletableFuture<String> acquire(Duration place) {
        return client.link()
                .send(
                        Script.ACQUIRE,
                        key,
                        client.instance(),
                        number,
                        leaseMillis(),
                        client.holder(),
                        place.toMillis(),
                        client.wakeups().channel());
    }

    void granted(long stamp) {
        this.stamp = stamp;
    }

    void doubt() {
        inDoubt = true;
    }

    boolean isInDoubt() {
        return inDoubt;
    }

    CompletableFuture<Boolean> extend() {
        return send(Script.EXTEND, leaseMillis());
    }

    /** Gives up the lock or the place in line, and tells whether the lock was this claim's. */
    CompletableFuture<Boolean> release() {
        return send(Script.RELEASE, inDoubt ? leaseMillis() : 0);
    }

    /** Releases in the background, again and again until Redis answers or a lease has passed. Returns the first try. */
    @CanIgnoreReturnValue
    CompletableFuture<Boolean> abandon() {
        return release().whenComplete((mine, failure) -> {
            if (failure != null) {
                // It may come to stand for earlier claims that are in doubt.
                doubt();
                client.upkeep().keepReleasing(this);
            }
        });
    }

    static Exception causeOf(ExecutionException failure) {
        return failure.getCause() instanceof Exception cause ? cause : failure;
    }

    private CompletableFuture<Boolean> send(Script script, long millis) {
        return client.link()
                .send(script, key, client.instance(), number, stamp, millis)
                .thenApply(Script::isYes);
    }

    private long leaseMillis() {
        return client.lease().toMillis();
    }
}
