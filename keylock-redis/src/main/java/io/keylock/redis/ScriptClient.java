package io.keylock.redis;

import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import org.redisson.api.BatchOptions;
import org.redisson.api.RBatch;
import org.redisson.api.RScript;
import org.redisson.api.RScriptAsync;
import org.redisson.api.RedissonClient;
import org.redisson.api.options.OptionalOptions;
import org.redisson.client.RedisException;
import org.redisson.client.codec.Codec;

/**
 * Sends scripts to Redis. It never blocks, and Redisson never resends for it: only the caller knows its deadline, and
 * whether an earlier command may still be on its way.
 */
final class ScriptClient {

    private static final int RELOADS = 5;
    private static final int LONGEST_BATCH = 1_024;

    private final RedissonClient client;
    private final RScript scripts;
    private final SilentConnections silentConnections;
    private final Pipeline<Command> pipeline = new Pipeline<>(commands -> dispatch(commands, false, RELOADS));
    private final boolean clustered;
    private final boolean batches;
    private final int replicas;
    private final Duration replicaTimeout;
    final Shards shards;

    ScriptClient(RedissonClient client, int replicas, Duration replicaTimeout) {
        this.client = client;
        this.shards = new Shards(client);
        this.silentConnections = new SilentConnections(client);
        this.scripts = sendingOnce(client, Command.CODEC);
        this.clustered = client.getConfig().isClusterConfig();
        // In a cluster a batch waits for its slowest node, and a lazy client connects on whichever thread sends.
        this.batches = !clustered && !client.getConfig().isLazyInitialization();
        this.replicas = replicas;
        this.replicaTimeout = replicaTimeout;
    }

    static RScript sendingOnce(RedissonClient client, Codec codec) {
        return client.getScript(OptionalOptions.defaults().codec(codec).retryAttempts(0));
    }

    /**
     * Runs a script for each key, in one trip to each primary. A reply fails if its lease is granted or extended and too few
     * replicas acknowledge that.
     */
    <T> List<CompletableFuture<String>> send(
            Script script, List<T> items, Function<T, String> key, Function<T, List<Object>> arguments) {
        boolean waits = replicas > 0 && script != Script.RELEASE && script != Script.READ_INTERVAL;
        String source = waits && clustered ? ReplicationMark.addTo(script.source) : script.source;
        List<Command> commands = new ArrayList<>(items.size());
        List<CompletableFuture<String>> replies = new ArrayList<>(items.size());
        for (T item : items) {
            Command command = new Command(source, key.apply(item), arguments.apply(item));
            commands.add(command);
            replies.add(command.reply().thenApply(reply -> {
                shards.heardOf(command.key());
                return reply;
            }));
        }
        if (commands.size() == 1 && batches && !waits) {
            pipeline.send(commands.get(0));
        } else {
            for (List<Command> batch : byShard(commands)) {
                var unused = dispatch(batch, waits, RELOADS);
            }
        }
        return replies;
    }

    boolean isShutDown() {
        return client.isShuttingDown();
    }

    /** A batch waits for its slowest node, so each has only one. */
    private List<List<Command>> byShard(List<Command> commands) {
        if (commands.size() == 1) {
            return List.of(commands);
        }
        List<List<Command>> all = new ArrayList<>();
        Map<Object, List<Command>> filling = new HashMap<>();
        for (Command command : commands) {
            Object shard = shards.of(command.key());
            List<Command> batch = filling.get(shard);
            if (batch == null || batch.size() == LONGEST_BATCH) {
                batch = new ArrayList<>();
                filling.put(shard, batch);
                all.add(batch);
            }
            batch.add(command);
        }
        return all;
    }

    /** Whatever is thrown here fails the commands, which may be other threads'. */
    private CompletableFuture<?> dispatch(List<Command> commands, boolean waits, int reloads) {
        try {
            return commands.size() == 1 && !waits
                    ? commands.get(0).answerWith(singly(commands.get(0), RELOADS))
                    : together(commands, waits, reloads);
        } catch (RuntimeException | Error refused) {
            commands.forEach(command -> command.reply().completeExceptionally(refused));
            return CompletableFuture.failedFuture(refused);
        }
    }

    /** Redisson loads a forgotten script once, and gives up if the server forgets it again before the call. */
    private CompletableFuture<String> singly(Command command, int reloads) {
        return command.on(scripts).exceptionallyCompose(failure -> {
            silentConnections.noteFailure(command.key(), failure);
            return reloads > 0 && ErrorReply.SCRIPT_FORGOTTEN.is(failure)
                    ? singly(command, reloads - 1)
                    : CompletableFuture.failedFuture(failure);
        });
    }

    /** Each is still a script of its own, so a proxy that routes by key still sends it to the right server. */
    private CompletableFuture<?> together(List<Command> commands, boolean waits, int reloads) {
        BatchOptions options = BatchOptions.defaults().retryAttempts(0);
        RBatch batch = client.createBatch(waits ? options.sync(replicas, replicaTimeout) : options);
        RScriptAsync batched = batch.getScript(Command.CODEC);
        List<CompletableFuture<String>> replies =
                commands.stream().map(command -> command.on(batched)).toList();
        return batch.executeAsync().toCompletableFuture().whenComplete((result, failure) -> {
            if (failure != null) {
                silentConnections.noteFailure(commands.get(0).key(), failure);
                salvage(commands, replies, failure, waits, reloads);
                return;
            }
            Map<String, CompletableFuture<Info>> progress = new HashMap<>();
            for (int i = 0; i < commands.size(); i++) {
                Command command = commands.get(i);
                CompletableFuture<String> reply = replies.get(i);
                if (waits && clustered) {
                    reply = reply.thenCompose(
                            text -> countedOnItsNode(command.key(), ReplicationMark.parse(text), progress));
                } else if (waits) {
                    reply = reply.thenApply(text -> counted(text, result.getSyncedSlaves()));
                }
                var unused = command.answerWith(reply);
            }
        });
    }

    /** One command's error fails its batch, and hides the count of replicas. It must not fail its neighbours. */
    private void salvage(
            List<Command> commands,
            List<CompletableFuture<String>> replies,
            Throwable failure,
            boolean waits,
            int reloads) {
        boolean answered = ErrorReply.isRefusal(failure) || ErrorReply.SCRIPT_FORGOTTEN.is(failure);
        List<Command> again = new ArrayList<>();
        Map<String, CompletableFuture<String>> loads = new HashMap<>();
        for (int i = 0; i < commands.size(); i++) {
            Command command = commands.get(i);
            CompletableFuture<String> reply = replies.get(i);
            reply.completeExceptionally(failure);
            Throwable own = reply.handle((text, error) -> error).join();
            if (ErrorReply.SCRIPT_FORGOTTEN.is(own) && reloads > 0) {
                // Nothing has run. A batch does not load the script, but a single call does.
                boolean loader = !loads.containsKey(command.source());
                CompletableFuture<String> load = loads.computeIfAbsent(
                        command.source(),
                        source -> CompletableFuture.completedFuture(command)
                                .thenCompose(first -> singly(first, RELOADS)));
                if (loader && !waits) {
                    var unused = command.answerWith(load);
                } else {
                    again.add(command);
                }
            } else if (own != null || !waits) {
                var unused = command.answerWith(reply);
            } else if (answered && reloads > 0) {
                again.add(command);
            } else {
                command.reply().completeExceptionally(new RedisException("Redis did not count its replicas", failure));
            }
        }
        if (!again.isEmpty()) {
            var unused = CompletableFuture.allOf(loads.values().toArray(CompletableFuture<?>[]::new))
                    .exceptionally(notLoaded -> null)
                    .thenCompose(loaded -> dispatch(again, waits, reloads - 1));
        }
    }

    /** Asks each node once how far its replicas are. */
    private CompletableFuture<String> countedOnItsNode(
            String key, ReplicationMark mark, Map<String, CompletableFuture<Info>> progress) {
        if (!Script.isYes(mark.reply())) {
            return CompletableFuture.completedFuture(mark.reply());
        }
        return progress.computeIfAbsent(
                        mark.before().field("master_replid"),
                        node -> singly(new Command(ReplicationMark.PROGRESS, key, List.of()), RELOADS)
                                .thenApply(Info::new))
                .thenApply(now -> counted(mark.reply(), mark.replicasPast(now)));
    }

    private String counted(String reply, long acknowledged) {
        if (Script.isYes(reply) && acknowledged < replicas) {
            throw new RedisException("Only " + acknowledged + " of " + replicas
                    + " replicas acknowledged the lease within " + replicaTimeout.toMillis() + " ms");
        }
        return reply;
    }
}
