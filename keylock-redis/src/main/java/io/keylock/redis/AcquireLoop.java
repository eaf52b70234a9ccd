package io.keylock.redis;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import io.keylock.redis.Acquisition.Client;
import io.keylock.redis.Wakeups.Bell;
import io.keylock.spi.Grant;
import io.keylock.spi.LockRequest;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeoutException;
import org.jspecify.annotations.Nullable;
import org.redisson.client.RedisException;
import org.redisson.client.RedisTimeoutException;

/** One request's attempts at its lease. Unless it ends with a grant, it leaves nothing in Redis. */
final class AcquireLoop {

    /** A waiter asks this often, which makes up for a lost message and keeps its place. */
    private static final Duration ASK_AGAIN = Duration.ofMillis(500);

    /** How long a place in line outlasts its waiter's last word, and so how long a dead waiter holds up the others. */
    private static final Duration PLACE = Duration.ofMillis(1_500);

    /** How long past the deadline a reply is awaited. With {@link #GLANCE}, less than a second. */
    static final Duration GRACE = Duration.ofMillis(700);

    /** How long a reply is awaited before the wait is looked at again. */
    static final Duration GLANCE = Duration.ofMillis(100);

    private static final Duration RETRY_PAUSE = Duration.ofMillis(50);

    private final LockRequest request;
    private final Client client;
    private final Acquisition acquisition;
    private final LeaseRenewer renewer;
    private final Leftovers leftovers;
    private final long deadline;

    /** An acquire has been sent. Until then Redis knows nothing of this acquisition. */
    private boolean asked;

    private boolean hasPlace;
    private long sentAt;
    private @Nullable String reply;

    AcquireLoop(LockRequest request, Acquisition acquisition, LeaseRenewer renewer, Leftovers leftovers) {
        this.renewer = renewer;
        this.leftovers = leftovers;
        this.request = request;
        this.client = acquisition.client;
        this.acquisition = acquisition;
        this.deadline = System.nanoTime() + request.remaining().toNanos();
    }

    @Nullable
    Grant run() throws Exception {
        Bell bell = client.wakeups().add(acquisition.number);
        Duration place = request.mayWait() ? PLACE : Duration.ZERO;
        Grant grant = null;
        boolean joins = !request.mode().isExclusive();
        try {
            if (joins) {
                client.askers().add(acquisition.key, bell);
            }
            grant = attempts(bell, place);
            return grant;
        } catch (RedisException failure) {
            // Redisson has a subclass for each kind of outage. A plain one, such as WRONGTYPE, concerns this key alone.
            if (failure.getClass() != RedisException.class && !ErrorReply.isRefusal(failure)) {
                client.scripts().shards.gaveUp(acquisition.key);
            }
            throw failure;
        } finally {
            client.wakeups().remove(acquisition.number);
            if (joins) {
                client.askers().remove(acquisition.key, bell);
            }
            if (grant == null) {
                giveUp();
            }
        }
    }

    /**
     * It always leaves the line, since a successor may give up without asking. One that does ask enters where this one
     * stood, since under a backlog no single caller has the time to reach the front.
     */
    private void giveUp() {
        if (acquisition.isInDoubt() || hasPlace) {
            leftovers.withdraw(List.of(acquisition), GLANCE.toNanos());
        }
        if (acquisition.place() > 0 && request.othersWait()) {
            leftovers.leavePlace(acquisition, PLACE);
        }
    }

    private @Nullable Grant attempts(Bell bell, Duration place) throws Exception {
        Exception trouble;
        do {
            bell.rung = false;
            boolean heldBack = bell.heldBack;
            Duration pause = RETRY_PAUSE;
            try {
                request.expectAnswerTo(() -> reply = ask(heldBack ? Duration.ZERO : place));
                if (reply == null) {
                    return null;
                }
                if (Script.isYes(reply)) {
                    return grant(Long.parseLong(reply, 1, reply.length(), 10));
                }
                Duration again = noteBusy(reply);
                pause = heldBack ? request.remaining() : again;
                hasPlace |= !heldBack && !place.isZero();
                trouble = null;
            } catch (ExecutionException failure) {
                trouble = Acquisition.causeOf(failure);
                if (ErrorReply.isRefusal(trouble)) {
                    pause = ASK_AGAIN;
                } else {
                    doubt();
                }
                request.reportSilence();
                if (client.scripts().isShutDown()) {
                    break;
                }
            }
            sleep(bell, pause);
        } while (request.mayWait());
        if (trouble != null) {
            throw trouble;
        }
        return null;
    }

    /** Null if the manager was closed meanwhile. */
    private @Nullable String ask(Duration place) throws InterruptedException, ExecutionException {
        long start = System.nanoTime();
        List<Acquisition> one = List.of(acquisition);
        CompletableFuture<Void> earlier = asked ? null : leftovers.releaseAbandoned(one);
        if (earlier != null && await(earlier.thenApply(released -> true), start) == null) {
            return null;
        }
        asked = true;
        sentAt = System.nanoTime();
        return await(Acquisition.acquire(one, place).get(0), start);
    }

    /** Null if the manager was closed meanwhile. The commands of one attempt share its start, and so its grace. */
    private <T> @Nullable T await(CompletableFuture<T> reply, long start)
            throws InterruptedException, ExecutionException {
        long end = (deadline - start > 0 ? deadline : start) + GRACE.toNanos();
        boolean answered = false;
        try {
            while (true) {
                try {
                    T answer = reply.get(Math.min(GLANCE.toNanos(), end - System.nanoTime()), NANOSECONDS);
                    answered = true;
                    return answer;
                } catch (ExecutionException failure) {
                    answered = ErrorReply.isRefusal(failure);
                    throw failure;
                } catch (TimeoutException notYet) {
                    request.reportSilence();
                    if (end - System.nanoTime() <= 0) {
                        throw new RedisTimeoutException(
                                "Redis did not answer within " + NANOSECONDS.toMillis(end - start) + " ms");
                    }
                    if (!request.mayWait() && !request.remaining().isZero()) {
                        return null;
                    }
                }
            }
        } finally {
            if (!answered) {
                doubt();
            }
        }
    }

    private void doubt() {
        if (asked) {
            acquisition.doubt();
        }
    }

    private Grant grant(long stamp) throws ExecutionException {
        Lease lease = new Lease(acquisition, sentAt, leftovers);
        if (!lease.isFresh()) {
            // Too little of it may be left to renew. Asking again extends it.
            throw new ExecutionException(new RedisTimeoutException("Redis took over a third of the lease to grant it"));
        }
        acquisition.granted(stamp);
        renewer.add(lease);
        return new LeasedGrant(lease, new RunPosition(stamp, sentAt, 0), renewer);
    }

    /** Returns how long to wait for a message. */
    private Duration noteBusy(String reply) {
        int comma = reply.indexOf(',');
        request.reportHolder("process " + reply.substring(comma + 1));
        if (request.mayWait()) {
            client.wakeups().listen();
        }
        return Duration.ofMillis(Math.min(Long.parseLong(reply, 1, comma, 10) + 1, ASK_AGAIN.toMillis()));
    }

    private void sleep(Bell bell, Duration longest) {
        long end = System.nanoTime() + longest.toNanos();
        for (long left = longest.toNanos();
                left > 0 && !bell.rung && request.mayWait();
                left = end - System.nanoTime()) {
            request.pause(Duration.ofNanos(left));
        }
    }
}
