package io.keylock.redis;

import io.keylock.spi.LockMode;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.function.Function;
import java.util.stream.IntStream;

/**
 * One acquisition as Redis knows it: a key, and a random id that no other acquisition has. So its commands may be
 * repeated, and giving up is always safe, whatever became of the earlier ones.
 */
final class Acquisition {

    /** What the acquisitions of one backend share. */
    record Client(ScriptClient scripts, Wakeups wakeups, Askers askers, Duration lease, String holder) {
        Client withLease(Duration other) {
            return new Client(scripts, wakeups, askers, other, holder);
        }
    }

    final Client client;
    final String key;
    final String id = RandomIds.next();

    /** Tells the backend's waiters apart in a wake-up message. */
    final long number;

    private final LockMode mode;

    /** Where in line it stood when it left, or where it may enter in an ended acquisition's stead: from 1, or 0 for none. */
    private volatile int place;

    /** An acquire went unanswered, and could still arrive after the release. */
    private volatile boolean inDoubt;

    /** Tells its grant from a second one, which a late acquire may get after the first was lost. */
    private volatile long stamp;

    Acquisition(Client client, String key, LockMode mode, long number, int inheritedPlace) {
        this.client = client;
        this.key = key;
        this.mode = mode;
        this.number = number;
        this.place = inheritedPlace;
    }

    /** Takes each lock, or else a place in line for that long. */
    static List<CompletableFuture<String>> acquire(List<Acquisition> all, Duration place) {
        return send(
                Script.ACQUIRE,
                all,
                each -> List.of(
                        each.id,
                        each.number,
                        each.leaseMillis(),
                        each.client.holder(),
                        place.toMillis(),
                        each.client.wakeups().channel(),
                        each.place,
                        each.mode.capacity()));
    }

    int place() {
        return place;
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

    /** Tells for each whether the lock is still its own. */
    static List<CompletableFuture<Boolean>> extend(List<Acquisition> all) {
        return verdicts(
                all, send(Script.EXTEND, all, each -> List.of(each.id, each.number, each.stamp, each.leaseMillis())));
    }

    /** Gives up each lock or place in line, and tells whether the lock was that acquisition's. */
    static List<CompletableFuture<Boolean>> release(List<Acquisition> all) {
        return verdicts(
                all,
                send(
                        Script.RELEASE,
                        all,
                        each -> List.of(each.id, each.number, each.stamp, each.inDoubt ? each.leaseMillis() : 0L)));
    }

    static Exception causeOf(ExecutionException failure) {
        return failure.getCause() instanceof Exception cause ? cause : failure;
    }

    private static List<CompletableFuture<String>> send(
            Script script, List<Acquisition> all, Function<Acquisition, List<Object>> arguments) {
        return all.isEmpty() ? List.of() : all.get(0).client.scripts().send(script, all, each -> each.key, arguments);
    }

    private static List<CompletableFuture<Boolean>> verdicts(
            List<Acquisition> all, List<CompletableFuture<String>> replies) {
        return IntStream.range(0, all.size())
                .mapToObj(i -> all.get(i).verdict(replies.get(i)))
                .toList();
    }

    /** An overwritten lock is an answer, "not mine". As a failure it would count as an outage, and be asked again. */
    private CompletableFuture<Boolean> verdict(CompletableFuture<String> reply) {
        return reply.thenApply(text -> {
                    if (text.length() > 1) {
                        place = Integer.parseInt(text, 1, text.length(), 10);
                    }
                    return Script.isYes(text);
                })
                .exceptionallyCompose(failure -> ErrorReply.OVERWRITTEN.is(failure)
                        ? CompletableFuture.completedFuture(false)
                        : CompletableFuture.failedFuture(failure));
    }

    private long leaseMillis() {
        return client.lease().toMillis();
    }
}
