package io.keylock.redis;

import static java.util.Objects.requireNonNullElse;
import static java.util.concurrent.TimeUnit.NANOSECONDS;
import static java.util.stream.Collectors.joining;

import io.keylock.KeyLockSetupException;
import java.security.cert.CertificateException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;
import org.redisson.api.RScript;
import org.redisson.api.RedissonClient;
import org.redisson.api.redisnode.RedisNode;
import org.redisson.api.redisnode.RedisNodes;
import org.redisson.client.RedisException;
import org.redisson.client.codec.StringCodec;

/**
 * Refuses a server or an account on which locks would fail or be lost. A server that does not answer is not refused:
 * calls then repeat the check in the background until it passes, and fail while its last verdict was a refusal.
 */
final class ServerCheck {
    private static final String RIGHTS = Script.read("rights.lua");
    private static final String SETTINGS = """
            local function info(section)
              local text = redis.pcall('INFO', section)
              return type(text) == 'string' and text or ''
            end
            return info('server') .. info('memory')""";
    private static final String ACCEPT = "keylock.redis.accept-eviction=true, or acceptEviction(true) on the builder";

    private final RedissonClient client;
    private final RScript scripts;
    private final Layout layout;
    private final boolean waitsForReplicas;
    private final boolean acceptsEviction;
    private final AtomicBoolean running = new AtomicBoolean();
    private volatile boolean passed;
    private volatile @Nullable KeyLockSetupException refusal;

    ServerCheck(RedissonClient client, Layout layout, boolean waitsForReplicas, boolean acceptsEviction) {
        this.client = client;
        this.scripts = ScriptClient.sendingOnce(client, StringCodec.INSTANCE);
        this.layout = layout;
        this.waitsForReplicas = waitsForReplicas;
        this.acceptsEviction = acceptsEviction;
    }

    void atStart() {
        try {
            start().get(Shards.PATIENCE.toNanos(), NANOSECONDS);
        } catch (InterruptedException interrupted) {
            Thread.currentThread().interrupt();
        } catch (ExecutionException | TimeoutException unanswered) {
            // It is left to the calls.
        }
        throwRefusal();
    }

    /** Never blocks. */
    void beforeCall() {
        if (!passed) {
            var unused = start();
            throwRefusal();
        }
    }

    private void throwRefusal() {
        KeyLockSetupException last = refusal;
        if (last != null) {
            throw new KeyLockSetupException(last.description(), last.action(), last.getCause());
        }
    }

    /** On a thread of its own, since a lazy client connects on whichever thread sends. */
    private CompletableFuture<Void> start() {
        if (!running.compareAndSet(false, true)) {
            return CompletableFuture.completedFuture(null);
        }
        return CompletableFuture.runAsync(this::run, task -> {
            Thread thread = new Thread(task, "keylock-redis-check");
            thread.setDaemon(true);
            thread.start();
        });
    }

    private void run() {
        try {
            List<Info> primaries = primaries();
            primaries.forEach(ServerCheck::checkVersion);
            checkRights();
            if (!acceptsEviction) {
                primaries.forEach(ServerCheck::checkEviction);
            }
            refusal = null;
            passed = true;
        } catch (KeyLockSetupException refused) {
            refusal = refused;
        } catch (RuntimeException failure) {
            noteIfLasting(failure);
        } finally {
            running.set(false);
        }
    }

    private List<Info> primaries() {
        if (client.getConfig().isClusterConfig()) {
            return client.getRedisNodes(RedisNodes.CLUSTER).getMasters().stream()
                    .map(ServerCheck::infoOf)
                    .toList();
        }
        // With a key, by which a proxy finds a server.
        return List.of(new Info(eval(SETTINGS, List.of())));
    }

    private static Info infoOf(RedisNode node) {
        try {
            return new Info(node.info(RedisNode.InfoSection.DEFAULT).entrySet().stream()
                    .map(field -> field.getKey() + ":" + field.getValue())
                    .collect(joining("\n")));
        } catch (RedisException failure) {
            if (isForbidden(failure)) {
                return new Info("");
            }
            throw failure;
        }
    }

    private String eval(String script, List<String> arguments) {
        String key = layout.keyOf("keylock-check:" + RandomIds.next());
        String reply = scripts.eval(
                key, RScript.Mode.READ_WRITE, script, RScript.ReturnType.VALUE, List.of(key), arguments.toArray());
        return requireNonNullElse(reply, "");
    }

    private static boolean isForbidden(Throwable failure) {
        String message = String.valueOf(failure.getMessage());
        return message.startsWith("NOPERM") || message.startsWith("ERR unknown command");
    }

    /** Before 5, a script that has read the clock may not write. */
    private static void checkVersion(Info server) {
        String version = server.field("redis_version");
        if (version.matches("[0-4]\\..*")) {
            throw new KeyLockSetupException(
                    "KeyLock's redis backend needs Redis 5.0 or later, but found " + version + ".",
                    "Upgrade the server.");
        }
    }

    private static void checkEviction(Info server) {
        String policy = server.field("maxmemory_policy");
        if (policy.isEmpty()) {
            throw new KeyLockSetupException(
                    "KeyLock cannot read Redis's maxmemory-policy with INFO, so it cannot tell whether Redis evicts"
                            + " held locks.",
                    "Allow the user +info. Or make sure that the policy is noeviction, and set " + ACCEPT + ".");
        }
        if (!policy.equals("noeviction")) {
            throw new KeyLockSetupException(
                    "Redis has the maxmemory-policy " + policy + ". When memory is short it evicts held locks, and a"
                            + " second instance takes the same key.",
                    "Set maxmemory-policy to noeviction on every node, or give locks a Redis of their own. To take"
                            + " the risk, set " + ACCEPT + ".");
        }
    }

    private void checkRights() {
        List<String> arguments = new ArrayList<>();
        arguments.add(Wakeups.nameOf(client, layout.channelOf("check")));
        if (client.getConfig().isUseScriptCache()) {
            arguments.add("SCRIPT LOAD any");
        }
        if (waitsForReplicas) {
            arguments.add("WAIT 1 1");
            if (client.getConfig().isClusterConfig()) {
                arguments.add("INFO replication");
            }
        }
        String forbidden = eval(RIGHTS, arguments);
        if (!forbidden.isEmpty()) {
            throw forbids(forbidden + " on KeyLock's keys and channels", null);
        }
    }

    /** Anything else is an outage. */
    private void noteIfLasting(RuntimeException failure) {
        for (Throwable cause = failure; cause != null; cause = cause.getCause()) {
            String message = String.valueOf(cause.getMessage());
            if (isForbidden(cause)) {
                refusal = forbids("a command or a key that KeyLock needs", cause);
            } else if (message.startsWith("NOAUTH") || message.startsWith("WRONGPASS")) {
                refusal = new KeyLockSetupException(
                        "Redis refuses the client's credentials.", "Correct its user name and password.", cause);
            } else if (cause instanceof CertificateException) {
                refusal = new KeyLockSetupException(
                        "The client does not accept Redis's certificate.",
                        "Check that the client trusts the certificate, and that it names the host. Give a cluster whose"
                                + " certificates have no IP addresses one seed only, by a name that all of them cover.",
                        cause);
            }
        }
    }

    private KeyLockSetupException forbids(String what, @Nullable Throwable cause) {
        String names = layout.namespace() + ":*";
        return new KeyLockSetupException(
                "Redis does not let this user use " + what + ".",
                "Allow it with: ACL SETUSER <user> ~" + names + " &" + names
                        + " +eval +evalsha +script|load +time +info +hget +hmget +hscan +hset +hdel +pexpire +publish"
                        + " +subscribe +unsubscribe +wait",
                cause);
    }
}
