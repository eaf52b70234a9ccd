package io.keylock.spring.reactive;

import io.keylock.KeyLockDeadlockException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.transaction.reactive.TransactionContext;
import reactor.core.publisher.Mono;
import reactor.core.scheduler.Schedulers;

/**
 * The calls whose keys a transaction keeps, and their order. Spring gives a transaction and those that suspend it one context,
 * as it would give them one thread. This is a resource of that context, so a suspension hides none of them.
 */
@SuppressWarnings({"FutureReturnValueIgnored", "ReferenceEquality"})
final class TransactionTurns {
    /** Once for each transaction that it has joined. The monitor guards it. */
    private final List<Turn> joined = new ArrayList<>();

    /** Each call that has not begun, and those ahead of it. */
    private final Map<Turn, List<Turn>> waiting = new ConcurrentHashMap<>();

    static TransactionTurns of(TransactionContext transaction) {
        synchronized (transaction) {
            return (TransactionTurns)
                    transaction.getResources().computeIfAbsent(TransactionTurns.class, any -> new TransactionTurns());
        }
    }

    synchronized void add(Turn turn) {
        joined.add(turn);
    }

    synchronized void remove(Turn turn) {
        int last = joined.lastIndexOf(turn);
        if (last >= 0) {
            joined.remove(last);
        }
    }

    /**
     * Calls side by side go in the order in which they joined. One that queued for a key instead would wait for its own
     * transaction, and one that entered it at once would overlap the other's work.
     */
    Mono<Void> await(Turn turn) {
        List<Turn> ahead;
        synchronized (this) {
            List<Turn> earlier = joined.stream()
                    .takeWhile(each -> each != turn)
                    .filter(each -> each.lock() != null || !each.over.isDone())
                    .toList();
            turn.follow(earlier, waiting.keySet());
            ahead = earlier.stream()
                    .filter(each -> !each.over.isDone() && turn.isRivalOf(each) && isBehind(turn, each))
                    .toList();
            if (ahead.isEmpty()) {
                return Mono.empty();
            }
            List<Turn> working = Stream.of(joined, waiting.keySet(), List.of(turn))
                    .<Turn>flatMap(some -> some.stream())
                    .filter(each -> !each.over.isDone())
                    .toList();
            // Waiting for a call with the same caller closes no cycle, since that caller waits for it already.
            Set<Turn> seen = new HashSet<>();
            if (ahead.stream().anyMatch(each -> each.around != turn.around && waitsFor(each, turn, working, seen))) {
                return Mono.error(
                        new KeyLockDeadlockException(
                                "Calls side by side in one transaction each have a key that"
                                        + " another needs. Take those keys in one call, or in the same order, or make the calls one after another."));
            }
            waiting.put(turn, ahead);
        }
        turn.begun.thenRun(() -> waiting.remove(turn));
        ahead.forEach(Turn::alert);
        CompletableFuture<?>[] ends =
                ahead.stream().map(each -> endOfWait(turn, each)).toArray(CompletableFuture<?>[]::new);
        // On another thread, so that a line of calls whose work ends at once does not grow the stack.
        return Mono.fromFuture(CompletableFuture.allOf(ends), true).publishOn(Schedulers.parallel());
    }

    /** The call around this one, or an earlier one whose keys are still kept. */
    @Nullable
    Turn outerOf(Turn turn) {
        List<Turn> earlier;
        synchronized (this) {
            // Deepest first. That one is within all the others, unless they waited side by side.
            earlier = joined.stream()
                    .filter(each -> each.lock() != null)
                    .sorted(Comparator.comparingInt(each -> -each.depth()))
                    .toList();
        }
        // Each keeps its turn until the transaction ends, so only a call within it can have the key.
        List<Turn> keepers = turn.spec.keys().stream()
                .flatMap(key -> earlier.stream()
                        .filter(each -> each.spec.keys().contains(key))
                        .limit(1))
                .distinct()
                .toList();
        return Stream.of(earlier.stream().limit(1), keepers.stream(), Stream.ofNullable(turn.around))
                .flatMap(candidates -> candidates)
                .max(Comparator.<Turn>comparingLong(each -> each.countHeld(turn.spec))
                        .thenComparingLong(
                                each -> keepers.stream().filter(each::isWithin).count()))
                .orElse(null);
    }

    /** A call waits for those ahead of it and for those inside it. */
    private boolean waitsFor(Turn turn, Turn other, List<Turn> working, Set<Turn> seen) {
        return turn == other
                || (!turn.over.isDone()
                        && seen.add(turn)
                        && Stream.concat(
                                        waiting.getOrDefault(turn, List.of()).stream()
                                                .filter(each -> isBehind(turn, each)),
                                        working.stream().filter(each -> each.around == turn))
                                .anyMatch(each -> waitsFor(each, other, working, seen)));
    }

    private static boolean isBehind(Turn turn, Turn rival) {
        return !endOfWait(turn, rival).isDone();
    }

    /** Readers overlap, but only the first asks for the key: a writer could come between it and a second. */
    private static CompletableFuture<?> endOfWait(Turn turn, Turn rival) {
        return turn.excludes(rival) ? rival.over : rival.begun;
    }
}
