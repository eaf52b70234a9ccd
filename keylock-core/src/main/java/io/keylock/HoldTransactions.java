package io.keylock;

import io.keylock.local.Hold;
import io.keylock.spi.TransactionScope;
import io.keylock.spi.TransactionScope.Group;
import io.keylock.spi.TransactionScope.Guard;
import io.keylock.spi.TransactionScope.Participant;
import io.keylock.spi.TransactionScope.Transaction;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What ties a hold to its thread's transactions. Confined to that thread.
 *
 * <p>The key is freed when no section is open on it and no transaction keeps it. While a section is open, the hold
 * watches every transaction of the thread; while it is only kept, just the ones that keep it.
 */
final class HoldTransactions implements Participant {
    /** What a transaction can have done to the hold. */
    interface Holder {
        void confirm();

        void free(boolean callerAwaitsOutcome);

        RuntimeException keptForAnotherTransaction();

        Guard guard(Duration patience);

        Group group();
    }

    private final Hold hold;
    private final Grants.OfHold grant;
    private final TransactionScope scope;
    private final Holder holder;
    private final List<Transaction> keptFor = new ArrayList<>(1);

    /** The latest section began its own transaction, so its work need not be in the one that keeps the key. */
    private boolean ranOwnTransaction;

    /** An earlier section's work is uncommitted, so later ones must stay in its transaction to see it. */
    private boolean mustJoin;

    final ReadsBefore reads = new ReadsBefore();

    /** What the first section had left of its wait. */
    private long patienceNanos;

    HoldTransactions(Hold hold, Grants.OfHold grant, TransactionScope scope, Holder holder) {
        this.hold = hold;
        this.grant = grant;
        this.scope = scope;
        this.holder = holder;
    }

    Grants.OfHold grant() {
        return grant;
    }

    boolean isKept() {
        return !keptFor.isEmpty();
    }

    boolean isFreedBy(Transaction ending) {
        return hold.depth == 0 && keptFor.size() == 1 && keptFor.contains(ending);
    }

    @Override
    public Group group() {
        return holder.group();
    }

    String key() {
        return hold.key;
    }

    void firstSectionOpened(long remainingNanos, boolean threadWasIdle, boolean watches) {
        patienceNanos = Math.max(0, remainingNanos);
        if (!threadWasIdle) {
            reads.outdate();
        }
        if (watches) {
            scope.watch(this);
        }
    }

    /** A section opens on a key that is only kept. */
    void reopen() {
        Transaction joined = scope.current();
        while (joined != null && !keptFor.contains(joined)) {
            joined = joined.enclosing();
        }
        if (joined == null && isKeptForOpenTransaction()) {
            throw holder.keptForAnotherTransaction();
        }
        if (ranOwnTransaction) {
            reads.outdate();
        }
        // The lock comes before the transaction, so a REQUIRES_NEW section shows itself only in beforeBegin.
        mustJoin |= !ranOwnTransaction;
        ranOwnTransaction = false;
        scope.watch(this);
    }

    /** The section that is opening may not use the transaction that will keep the key. */
    void cannotJoin() {
        ranOwnTransaction |= hold.depth == 1;
    }

    /** Whether the key is to be freed now. */
    boolean lastSectionClosed() {
        scope.unwatch(this);
        return keptFor.isEmpty();
    }

    void keepFor(Transaction current) {
        for (Transaction transaction = current; transaction != null; transaction = transaction.enclosing()) {
            if (!keptFor.contains(transaction)) {
                transaction.enlist(this);
                keptFor.add(transaction);
            }
        }
    }

    private boolean isKeptForOpenTransaction() {
        return !keptFor.stream().allMatch(Transaction::isFinished);
    }

    @Override
    public @Nullable Guard guardFor(@Nullable Transaction transaction) {
        return grant.canBeOutlivedBy(transaction) ? holder.guard(Duration.ofNanos(patienceNanos)) : null;
    }

    @Override
    public void beforeBegin() {
        if (mustJoin && isKeptForOpenTransaction()) {
            throw holder.keptForAnotherTransaction();
        }
        ranOwnTransaction = true;
    }

    @Override
    public boolean checksCommit(@Nullable Transaction transaction) {
        return grant.isLost() || grant.canBeOutlivedBy(transaction);
    }

    @Override
    public void beforeCommit() {
        holder.confirm();
    }

    @Override
    public void afterCommit() {
        grant.committed();
    }

    @Override
    public void afterEnd(Transaction transaction) {
        if (keptFor.remove(transaction) && hold.depth == 0 && keptFor.isEmpty()) {
            holder.free(false);
        }
    }
}
