package io.keylock.redis;

import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.redisson.api.BatchOptions;
import org.redisson.api.RBatch;
import org.redisson.api.RScript;
import org.redisson.api.RScriptAsync;
import org.redisson.api.RedissonClient;
import org.redisson.api.options.OptionalOptions;
import org.redisson.client.RedisException;
import org.redisson.client.codec.StringCodec;

/**
 * Sends scripts to Redis. It never blocks, and Redisson never resends for it: only the caller knows its deadline, and
 * whether an earlier command may still be on its way.
 */
final class Link {

    /** How long a check or a release tries to reach Redis. */
    static final Duration PATIENCE = Duration.ofSeconds(3);

    private final RedissonClient client;
    private final RScript scripts;
    private final int replicas;
    private final Duration replicaTimeout;
    private volatile long gaveUpAt = System.nanoTime() - PATIENCE.toNanos();

    /** Nothing has been heard since then. */
    private volatile boolean silent;

    Link(RedissonClient client, int replicas, Duration replicaTimeout) {
        this.client = client;
        this.scripts = client.getScript(
                OptionalOptions.defaults().codec(StringCodec.INSTANCE).retryAttempts(0));
        this.replicas = replicas;
        this.replicaTimeout = replicaTimeout;
    }

    /** Fails if a lease is granted or extended and too few replicas acknowledge it. */
    CompletableFuture<String> send(Script script, String key, Object... arguments) {
        return dispatch(script, key, arguments).thenApply(reply -> {
            if (silent) {
                silent = false;
            }
            return reply;
        });
    }

    /** Notes that a caller has waited for Redis in vain. */
    void gaveUp() {
        gaveUpAt = System.nanoTime();
        silent = true;
    }

    /** How long a release waits for its reply. During an outage, a caller with many keys must not wait anew for each. */
    Duration releasePatience() {
        if (System.nanoTime() - gaveUpAt > PATIENCE.toNanos()) {
            return PATIENCE;
        }
        return Duration.ofMillis(silent ? 5 : 500);
    }

    private CompletableFuture<String> dispatch(Script script, String key, Object[] arguments) {
        try {
            if (replicas == 0 || script == Script.RELEASE) {
                return eval(scripts, script, key, arguments);
            }
            // A batch does not load a script that the server has forgotten. A single call does.
            return replicated(script, key, arguments)
                    .exceptionallyCompose(
                            failure -> String.valueOf(failure.getMessage()).contains("NOSCRIPT")
                                    ? eval(scripts, script, key, arguments)
                                            .thenCompose(loaded -> replicated(script, key, arguments))
                                    : CompletableFuture.failedFuture(failure));
        } catch (RuntimeException refused) {
            return CompletableFuture.failedFuture(refused);
        }
    }

    boolean isShutDown() {
        return client.isShuttingDown();
    }

    private CompletableFuture<String> replicated(Script script, String key, Object[] arguments) {
        RBatch batch = client.createBatch(
                BatchOptions.defaults().sync(replicas, replicaTimeout).retryAttempts(0));
        CompletableFuture<String> reply = eval(batch.getScript(StringCodec.INSTANCE), script, key, arguments);
        return batch.executeAsync().toCompletableFuture().thenCombine(reply, (result, text) -> {
            if (Script.isYes(text) && result.getSyncedSlaves() < replicas) {
                throw new RedisException("Only " + result.getSyncedSlaves() + " of " + replicas
                        + " replicas acknowledged the lease within " + replicaTimeout.toMillis() + " ms");
            }
            return text;
        });
    }

    private static CompletableFuture<String> eval(RScriptAsync on, Script script, String key, Object[] arguments) {
        // VALUE is one of the few return types that Redisson 3 and 4 both have.
        return on.<String>evalAsync(
                        key, RScript.Mode.READ_WRITE, script.source, RScript.ReturnType.VALUE, List.of(key), arguments)
                .toCompletableFuture();
    }
}
