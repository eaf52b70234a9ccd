package io.keylock.redis;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;

/**
 * One acquisition as Redis knows it: a key, and an owner id that is never used again. So its commands may be repeated,
 * and giving up is always safe, whatever became of the earlier ones.
 */
final class Claim {
    private static final Duration RETRY_PAUSE = Duration.ofMillis(200);

    /** What the claims of one backend share. */
    record Client(Link link, Upkeep upkeep, Wakeups wakeups, Duration lease, String holder) {}

    final String owner;
    private final Client client;
    private final String key;
    private final String leaseMillis;

    /** An acquire went unanswered, and could still arrive after the release. */
    private volatile boolean inDoubt;

    Claim(Client client, String key, String owner) {
        this.client = client;
        this.key = key;
        this.owner = owner;
        this.leaseMillis = Long.toString(client.lease().toMillis());
    }

    /** Takes the lock, or else a place in line for that long. */
    CompletableFuture<String> acquire(Duration place) {
        String placeMillis = Long.toString(place.toMillis());
        return client.link()
                .send(
                        Script.ACQUIRE,
                        key,
                        owner,
                        leaseMillis,
                        client.holder(),
                        placeMillis,
                        client.wakeups().channel());
    }

    void doubt() {
        inDoubt = true;
    }

    boolean isInDoubt() {
        return inDoubt;
    }

    CompletableFuture<Boolean> extend() {
        return client.link().send(Script.EXTEND, key, owner, leaseMillis).thenApply(Script::isYes);
    }

    /** Gives up the lock or the place in line, and tells whether the lock was this claim's. */
    CompletableFuture<Boolean> release() {
        return client.link()
                .send(Script.RELEASE, key, owner, inDoubt ? leaseMillis : "0")
                .thenApply(Script::isYes);
    }

    /** Releases in the background, again and again until Redis answers or a lease has passed. Returns the first try. */
    @CanIgnoreReturnValue
    CompletableFuture<Boolean> abandon() {
        return abandon(System.nanoTime() + client.lease().toNanos());
    }

    static Exception causeOf(ExecutionException failure) {
        return failure.getCause() instanceof Exception cause ? cause : failure;
    }

    @CanIgnoreReturnValue
    private CompletableFuture<Boolean> abandon(long deadline) {
        return release().exceptionally(failure -> {
            if (deadline - System.nanoTime() > 0 && !client.link().isShutDown()) {
                client.upkeep().later(RETRY_PAUSE, () -> abandon(deadline));
            }
            return false;
        });
    }
}
