package io.keylock.redis;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import io.netty.channel.Channel;
import java.lang.System.Logger;
import java.lang.System.Logger.Level;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;
import org.redisson.Redisson;
import org.redisson.api.RedissonClient;
import org.redisson.client.RedisClient;
import org.redisson.client.RedisConnection;
import org.redisson.client.RedisTimeoutException;
import org.redisson.client.codec.StringCodec;
import org.redisson.client.handler.CommandsQueue;
import org.redisson.client.protocol.QueueCommand;
import org.redisson.client.protocol.QueueCommandHolder;
import org.redisson.client.protocol.RedisCommands;
import org.redisson.connection.ClientConnectionsEntry;
import org.redisson.connection.MasterSlaveEntry;

/**
 * Replaces pooled connections that have fallen silent for good, as when a NAT forgets them. Redisson takes the connection
 * that it used last, keeps it after a timeout and pings only idle ones, so a busy client would never be rid of one.
 *
 * <p>A connection is silent if it still owes the same reply a whole response timeout after its server has answered on a
 * new one. A server that is slow or down therefore keeps its connections. Nothing is sent again.
 *
 * <p>Redisson's API does not show the pool, so where its insides do not either, this does nothing.
 */
final class SilentConnections {
    private static final Logger LOG = System.getLogger(SilentConnections.class.getName());

    private final RedissonClient client;

    /** The servers whose examination began less than a response timeout ago. */
    private final Set<RedisClient> examined = ConcurrentHashMap.newKeySet();

    SilentConnections(RedissonClient client) {
        this.client = client;
    }

    /** After a timeout, examines the connections to the key's primary. It neither blocks nor throws. */
    void noteFailure(String key, Throwable failure) {
        Throwable cause = failure instanceof CompletionException ? failure.getCause() : failure;
        if (!(cause instanceof RedisTimeoutException) || !(client instanceof Redisson redisson)) {
            return;
        }
        try {
            MasterSlaveEntry shard =
                    redisson.getCommandExecutor().getConnectionManager().getEntry(key);
            ClientConnectionsEntry primary = shard == null ? null : shard.getEntry(shard.getClient());
            if (primary != null && examined.add(primary.getClient())) {
                examine(primary);
            }
        } catch (RuntimeException | LinkageError unknown) {
            LOG.log(Level.DEBUG, "Could not examine Redisson's connections", unknown);
        }
    }

    private void examine(ClientConnectionsEntry primary) {
        RedisClient server = primary.getClient();
        long timeout = server.getConfig().getCommandTimeout();
        Executor afterTimeout = CompletableFuture.delayedExecutor(timeout, MILLISECONDS, Runnable::run);
        afterTimeout.execute(() -> examined.remove(server));
        List<RedisConnection> pool = List.copyOf(primary.getConnectionsHolder().getAllConnections());
        // They tend to be lost together, and each would otherwise fail a call of its own.
        pool.forEach(connection -> pingIfIdle(connection, timeout / 2));
        var unused = server.connectAsync().thenCompose(witness -> {
            Map<RedisConnection, @Nullable QueueCommand> owed = new HashMap<>();
            pool.forEach(connection -> owed.put(connection, oldestUnanswered(connection.getChannel())));
            // A script, since a server that has paused its writes still answers a ping.
            return witness.async(timeout, StringCodec.INSTANCE, RedisCommands.EVAL_LONG, "return 1", 0)
                    .whenComplete((answer, failure) -> {
                        var unusedClosing = witness.closeAsync();
                    })
                    .thenRunAsync(() -> owed.forEach(SilentConnections::replaceIfStillOwing), afterTimeout);
        });
    }

    /** On the connection's own thread, so that the ping cannot land inside a borrower's MULTI or behind its BLPOP. */
    private static void pingIfIdle(RedisConnection connection, long timeout) {
        Channel channel = connection.getChannel();
        channel.eventLoop().execute(() -> {
            if (channel.isActive() && connection.getUsage() == 0 && oldestUnanswered(channel) == null) {
                var unused = connection.async(timeout, StringCodec.INSTANCE, RedisCommands.PING);
            }
        });
    }

    /** Spares a command whose sender still waits, as the application's may for long. */
    private static void replaceIfStillOwing(RedisConnection connection, @Nullable QueueCommand owed) {
        Channel channel = connection.getChannel();
        if (owed == null || !owed.isExecuted() || owed.isBlockingCommand()) {
            return;
        }
        channel.eventLoop().execute(() -> {
            if (channel.isActive() && owed == oldestUnanswered(channel)) {
                LOG.log(Level.INFO, "Replacing a connection to Redis that has fallen silent: " + channel);
                var unused = connection.forceFastReconnectAsync();
            }
        });
    }

    private static @Nullable QueueCommand oldestUnanswered(Channel channel) {
        Queue<QueueCommandHolder> sent =
                channel.attr(CommandsQueue.COMMANDS_QUEUE).get();
        QueueCommandHolder oldest = sent == null ? null : sent.peek();
        return oldest == null ? null : oldest.getCommand();
    }
}
