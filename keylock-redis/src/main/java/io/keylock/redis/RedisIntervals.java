package io.keylock.redis;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import io.keylock.spi.Intervals;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeoutException;
import org.redisson.client.RedisTimeoutException;

/** Keeps each key's time in a hash beside its lock's, which expires by itself. */
record RedisIntervals(ScriptClient scripts, Layout layout, ServerCheck check) implements Intervals {
    private static final Duration RETRY_PAUSE = Duration.ofMillis(50);

    @Override
    public Reading read(String key) throws Exception {
        String reply = ask(Script.READ_INTERVAL, key, List.of("", 0));
        int comma = reply.indexOf(',');
        return new Reading(Long.parseLong(reply, 1, comma, 10), Long.parseLong(reply, comma + 1, reply.length(), 10));
    }

    @Override
    public boolean advance(String key, Reading seen, long notBefore) throws Exception {
        return Script.isYes(
                ask(Script.ADVANCE_INTERVAL, key, List.of(RandomIds.next(), 0, seen.notBefore(), notBefore)));
    }

    /** Sends again after a failure, which may have been the loss of the reply alone. */
    private String ask(Script script, String key, List<Object> arguments) throws Exception {
        StackRoom.forCommand();
        check.beforeCall();
        long end = System.nanoTime() + Shards.PATIENCE.toNanos();
        while (true) {
            try {
                return scripts.send(script, List.of(key), layout::intervalOf, each -> arguments)
                        .get(0)
                        .get(end - System.nanoTime(), NANOSECONDS);
            } catch (TimeoutException silence) {
                throw new RedisTimeoutException("Redis did not answer within " + Shards.PATIENCE.toMillis() + " ms");
            } catch (ExecutionException failure) {
                if (ErrorReply.isRefusal(failure)
                        || scripts.isShutDown()
                        || end - System.nanoTime() < 2 * RETRY_PAUSE.toNanos()) {
                    throw Acquisition.causeOf(failure);
                }
                Thread.sleep(RETRY_PAUSE.toMillis());
            }
        }
    }
}
