package io.keylock;

import static java.util.Objects.requireNonNullElse;

import io.keylock.local.Hold;
import io.keylock.spi.TransactionScope;
import io.keylock.spi.TransactionScope.Snapshots;
import io.keylock.spi.TransactionScope.Undo;
import java.lang.System.Logger.Level;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Applies the {@link EarlierReads} policy between taking a call's keys and its body. */
final class EarlierReadsCheck {

    /** A caller may make up a name for each call. */
    private static final int MOST_CALLERS = 4_096;

    private static final String OLD_SNAPSHOT = "Its transaction has already used a table, so under REPEATABLE READ it"
            + " would go on seeing rows as they were before the lock. Take the key before the transaction begins (put"
            + " @KeyLocked on the outermost transactional method, or the TransactionSection inside the"
            + " ExclusiveSection), give the body a transaction of its own (REQUIRES_NEW), or use READ COMMITTED.";

    private static final String ENTITIES = "The thread's persistence context already has entities, and would return"
            + " them instead of current rows. Use keylock.earlier-reads=guard, which refreshes them; or load them"
            + " under the lock, take the key before the transaction begins, and set spring.jpa.open-in-view=false.";

    private final Set<String> warnedCallers = ConcurrentHashMap.newKeySet();
    private final EarlierReads usual;
    private final TransactionScope scope;
    private final Failures failures;

    EarlierReadsCheck(EarlierReads usual, TransactionScope scope, Failures failures) {
        this.usual = usual;
        this.scope = scope;
        this.failures = failures;
    }

    /** Returns what must be undone when the section closes, if anything. */
    @Nullable
    Undo check(List<Hold> holds, LockSpec spec) {
        EarlierReads own = spec.policy();
        EarlierReads policy = own != null ? own : usual;
        if (policy == EarlierReads.ALLOW && usual == EarlierReads.ALLOW) {
            return null;
        }
        List<HoldTransactions> behind = new ArrayList<>(holds.size());
        for (Hold hold : holds) {
            if (hold.attachment instanceof HoldParts parts && parts.transactions.reads.mayBeOld()) {
                behind.add(parts.transactions);
            }
        }
        if (behind.isEmpty()) {
            return null;
        }
        // Also for an exempt call, since one inside it may enter the same key and not be exempt.
        Snapshots old = snapshotsOlderThan(behind);
        if (policy == EarlierReads.ALLOW) {
            return null;
        }
        String key = behind.get(0).key();
        String reads =
                old != null ? OLD_SNAPSHOT : policy != EarlierReads.GUARD && scope.hasEntities() ? ENTITIES : null;
        if (policy == EarlierReads.WARN) {
            warn(spec, key, reads);
            return null;
        }
        if (old != null) {
            behind.forEach(HoldTransactions::cannotJoin);
        }
        String obstacle = policy == EarlierReads.REJECT && reads != null ? reads : scope.refresh(old);
        if (obstacle != null) {
            throw new IllegalStateException(message(callerOf(spec), key, obstacle));
        }
        behind.forEach(each -> each.reads.refreshed());
        if (old == null) {
            return null;
        }
        // Only the body can show whether it reads in that transaction or begins its own.
        String caller = callerOf(spec);
        return old.forbid(() -> new IllegalStateException(message(caller, key, OLD_SNAPSHOT)));
    }

    /** For an asynchronous call whose transaction has a snapshot that is older than the key. */
    @Nullable
    Supplier<RuntimeException> ofCall(LockSpec spec, String key) {
        String caller = requireNonNullElse(spec.caller(), "An asynchronous call");
        Supplier<RuntimeException> refusal = () -> new IllegalStateException(message(caller, key, OLD_SNAPSHOT));
        return switch (requireNonNullElse(spec.policy(), usual)) {
            case ALLOW -> null;
            case GUARD -> refusal;
            case REJECT -> throw refusal.get();
            case WARN -> {
                warn(spec.calledBy(caller), key, OLD_SNAPSHOT);
                yield null;
            }
        };
    }

    private @Nullable Snapshots snapshotsOlderThan(List<HoldTransactions> behind) {
        if (behind.stream().anyMatch(each -> each.reads.isUndated())) {
            Snapshots now = scope.snapshots();
            behind.forEach(each -> each.reads.date(now));
        }
        for (HoldTransactions each : behind) {
            Snapshots old = each.reads.oldSnapshots();
            if (old != null) {
                return old;
            }
        }
        return null;
    }

    private void warn(LockSpec spec, String key, @Nullable String reads) {
        if (reads != null && warnedCallers.size() < MOST_CALLERS) {
            String caller = callerOf(spec);
            if (warnedCallers.add(caller)) {
                Messages.log(Level.WARNING, message(caller, key, reads) + " This is logged once for it.", null);
            }
        }
    }

    private String message(String caller, String key, String reads) {
        return caller + " takes key " + failures.show(key) + " after data has been read. " + reads
                + " If the body does not depend on what it reads, exempt it with earlierReads = ALLOW, on the"
                + " annotation or the LockSpec (keylock.earlier-reads sets it for all).";
    }

    private static String callerOf(LockSpec spec) {
        String given = spec.caller();
        if (given != null) {
            return given;
        }
        return StackWalker.getInstance(StackWalker.Option.RETAIN_CLASS_REFERENCE)
                .walk(frames -> frames.dropWhile(frame -> isEngine(frame.getDeclaringClass()))
                        .findFirst()
                        .map(frame -> frame.getClassName() + "." + frame.getMethodName())
                        .orElse("A caller"));
    }

    private static boolean isEngine(Class<?> type) {
        return ExclusiveSection.class.isAssignableFrom(type)
                || (type.getPackageName().equals("io.keylock")
                        && type.getProtectionDomain().equals(EarlierReadsCheck.class.getProtectionDomain()));
    }
}
