package io.keylock;

import io.keylock.local.Hold;
import io.keylock.local.Standing;
import io.keylock.spi.LockMode;
import io.keylock.spi.TransactionScope;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** All that a hold has off the tuned path. Other threads see only its grant. */
final class HoldParts implements Hold.Attachment, HoldTransactions.Holder {
    /** What all holds of one manager share. */
    record Shared(
            Grants grants,
            TransactionScope scope,
            Listeners listeners,
            Failures failures,
            UnsettledKeys unsettled,
            KeyCount count) {}

    final Grants.OfHold grant;
    final HoldTransactions transactions;

    /** Null without listeners. */
    @Nullable
    ReportedRequest report;

    /** A commit that was in doubt before the key was taken, and so is none of its business. */
    @Nullable
    CompletableFuture<?> doubtBefore;

    private final Hold hold;
    private final LockMode mode;
    private final Shared shared;

    private HoldParts(Hold hold, Shared shared) {
        this.hold = hold;
        this.mode = Share.modeOf(hold);
        this.report = Share.reportOf(hold);
        this.shared = shared;
        this.grant = shared.grants().of(hold);
        this.transactions = new HoldTransactions(hold, grant, shared.scope(), this);
    }

    /** Those of one of this thread's holds, which gets them if it has none. */
    static HoldParts of(Hold hold, Shared shared) {
        if (hold.attachment instanceof HoldParts parts) {
            return parts;
        }
        HoldParts parts = new HoldParts(hold, shared);
        hold.attachment = parts;
        return parts;
    }

    @Override
    public Standing standing() {
        return grant;
    }

    @Override
    public int capacity() {
        return mode.capacity();
    }

    /** Throws if the lock has been lost. */
    @Override
    public void confirm() {
        try {
            grant.confirm();
        } finally {
            if (report != null && grant.isLost()) {
                report.lost();
            }
        }
    }

    /** Gives the key back. It throws for a lock that turns out lost, if the caller still awaits its outcome. */
    @Override
    public void free(boolean callerAwaitsOutcome) {
        CompletableFuture<?> doubt = shared.scope().commitInDoubt();
        if (doubt != null && doubt != doubtBefore) {
            shared.unsettled().add(hold.key, doubt);
        }
        shared.count().add(-1);
        try {
            grant.release(callerAwaitsOutcome);
        } finally {
            if (report != null) {
                report.released(grant.isLost());
            }
        }
    }

    /** The one refused re-entry, which listeners hear of as a request of its own. */
    @Override
    public RuntimeException keptForAnotherTransaction() {
        KeyLockDeadlockException refusal = shared.failures().keptForAnotherTransaction(hold.key);
        new ReportedRequest(shared.listeners(), shared.grants().name(), hold.key, mode).failed(refusal);
        return refusal;
    }

    @Override
    public TransactionScope.Group group() {
        return new Together(shared.grants());
    }

    @Override
    public TransactionScope.Guard guard(Duration patience) {
        return new KeyGuard(hold.key, mode, patience, shared.grants(), shared.failures());
    }
}
