package io.keylock.spring.reactive;

import io.keylock.KeyLock;
import io.keylock.LockSpec;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A subscription's place among the calls beside it: it waits, begins once it has its keys, and is over when its work has ended.
 *
 * <p>A waiter shows itself before it alerts the others, and a turn looks for waiters after it has begun, so neither is missed.
 */
@SuppressWarnings({"FutureReturnValueIgnored", "ReferenceEquality"})
final class Turn {
    final LockSpec spec;
    final @Nullable Turn around;

    /** Also completes if it is over first. */
    final CompletableFuture<Boolean> begun = new CompletableFuture<>();

    final CompletableFuture<Boolean> over = new CompletableFuture<>();

    /** The calls inside the outermost one that are not over. They all share this set. */
    private final Set<Turn> nested;

    /** Its keys that are not merely held as shared. Even a reader has those to itself, since it may go on to write. */
    private volatile List<String> sole;

    private volatile Set<Turn> waitingInTransaction = Set.of();
    private volatile boolean waitsInHolder;
    private volatile @Nullable Runnable onAwaited;
    private volatile @Nullable KeyLock lock;

    /** The call that it asked within, which may be an earlier one of its transaction. */
    private volatile @Nullable Turn outer;

    private volatile int depth;

    Turn(LockSpec spec, @Nullable Turn around) {
        this.spec = spec;
        this.around = around;
        this.nested = around == null ? ConcurrentHashMap.newKeySet(0) : around.nested;
        this.sole = !spec.mode().isShared()
                ? spec.keys()
                : keysThat(key -> {
                    Turn holder = holderAround(key);
                    return holder != null && holder.sole.contains(key);
                });
    }

    /** The earlier calls are those whose keys its transaction keeps, or will. */
    void follow(List<Turn> earlier, Set<Turn> waiting) {
        waitingInTransaction = waiting;
        if (spec.mode().isShared()) {
            sole = keysThat(key -> sole.contains(key) || earlier.stream().anyMatch(each -> each.sole.contains(key)));
        }
    }

    /** What to ask the manager for. */
    LockSpec askWithin(@Nullable Turn found, boolean mayWait) {
        outer = found;
        depth = found == null ? 0 : found.depth + 1;
        waitsInHolder = mayWait;
        if (around != null) {
            nested.add(this);
            over.thenRun(() -> nested.remove(this));
        }
        KeyLock within = found == null ? null : found.lock;
        return within == null ? spec : spec.within(within);
    }

    /** After it has asked, so that its time runs while they do. */
    void alertNested() {
        if (waitsInHolder && around != null && !begun.isDone()) {
            nested.stream().filter(each -> each.lock != null && excludes(each)).forEach(Turn::alert);
        }
    }

    void begin(KeyLock given) {
        lock = given;
        begun.complete(true);
        alert();
    }

    void end() {
        over.complete(true);
        begun.complete(true);
    }

    /** The task runs whenever {@link #isAwaited} may have become true. */
    void onAwaited(Runnable task) {
        onAwaited = task;
    }

    void alert() {
        Runnable task = onAwaited;
        if (task != null) {
            task.run();
        }
    }

    boolean isAwaited() {
        return lock != null
                && Stream.concat(waitingInTransaction.stream(), nested.stream().filter(each -> each.waitsInHolder))
                        .anyMatch(each -> !each.begun.isDone() && excludes(each));
    }

    /** Whether both want a key, and neither has it from a holder that the other is outside of. */
    boolean isRivalOf(Turn other) {
        return spec.keys().stream().anyMatch(key -> competesFor(key, other));
    }

    /** Whether they are rivals whose work may not overlap. */
    boolean excludes(Turn other) {
        return spec.keys().stream()
                .anyMatch(key -> competesFor(key, other) && (sole.contains(key) || other.sole.contains(key)));
    }

    /** Null until it has its keys. */
    @Nullable
    KeyLock lock() {
        return lock;
    }

    /** How many calls it is within. */
    int depth() {
        return depth;
    }

    boolean isWithin(Turn other) {
        return outward().anyMatch(each -> each == other);
    }

    long countHeld(LockSpec wanted) {
        return wanted.keys().stream()
                .filter(key -> outward().anyMatch(each -> each.spec.keys().contains(key)))
                .count();
    }

    @SuppressWarnings("NullAway") // The stream ends at the null.
    private Stream<Turn> outward() {
        return Stream.iterate(this, each -> each != null, each -> each.outer);
    }

    private boolean competesFor(String key, Turn other) {
        return other.spec.keys().contains(key) && holderAround(key) == other.holderAround(key);
    }

    private @Nullable Turn holderAround(String key) {
        Turn each = around;
        while (each != null && !each.spec.keys().contains(key)) {
            each = each.around;
        }
        return each;
    }

    private List<String> keysThat(Predicate<String> test) {
        return spec.keys().stream().filter(test).toList();
    }
}
