package io.keylock.jdbc.dialect;

import io.keylock.jdbc.dialect.Dialect.NamedLocks.Name;
import io.keylock.jdbc.dialect.PostgreSqlGuards.Test;
import io.keylock.jdbc.dialect.TransactionLocks.Wanted;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The locks and the limit on idling end with the transaction. */
final class PostgreSqlGuardSql implements GuardSql {
    private static final String IN_FAILED_TRANSACTION = "25P02";

    @Override
    public String place() {
        return "SELECT current_database()::text, extract(epoch FROM pg_postmaster_start_time())::text";
    }

    @Override
    public boolean staysInPlace() {
        return true;
    }

    @Override
    public boolean fixesSnapshot() {
        return true;
    }

    @Override
    public Query pass(List<Name> names) {
        return firstBusy(names, Test.PASSING, "");
    }

    @Override
    public List<String> beforeHolding(List<Name> names, Duration lease) {
        int entries = PostgreSqlGuards.entriesFor(locksFor(names));
        if (entries <= PostgreSqlGuards.OWN_SHARE) {
            return List.of();
        }
        return List.of("DO $$ BEGIN IF (SELECT count(*) + " + entries + " > " + PostgreSqlGuards.ROOM
                + PostgreSqlSession.LOCK_TABLE + ") THEN RAISE out_of_memory USING MESSAGE = '" + entries
                + PostgreSqlGuards.NO_ROOM + "'; END IF; END $$");
    }

    @Override
    public Query hold(List<Name> names, Duration lease) {
        return firstBusy(names, Test.HOLDING, lease.isZero() ? "" : ", " + PostgreSqlGuards.idleLimit(lease));
    }

    @Override
    public List<String> afterHolding(List<Name> names, Duration lease) {
        return List.of();
    }

    @Override
    public boolean needsNoGuard(@Nullable String state, int code) {
        return IN_FAILED_TRANSACTION.equals(state);
    }

    private static Query firstBusy(List<Name> names, Test test, String settings) {
        List<Wanted> locks = locksFor(names);
        return new Query(
                "SELECT COALESCE((SELECT n FROM (SELECT *, " + TransactionLocks.NO_SLOT + " AS first_slot FROM"
                        + " unnest($1::bigint[], $2::boolean[], $3::bigint[], $4::int[]) WITH ORDINALITY"
                        + " a(k, shared, base, slots, n)) u WHERE " + test.outcome(true) + " = "
                        + PostgreSqlGuards.BUSY + " LIMIT 1), 0)" + settings,
                List.of(
                        locks.stream().map(PostgreSqlGuards::numberOf).toArray(Long[]::new),
                        locks.stream().map(Wanted::shared).toArray(Boolean[]::new),
                        locks.stream().map(PostgreSqlGuards::firstSlotOf).toArray(Long[]::new),
                        locks.stream().map(Wanted::slots).toArray(Integer[]::new)));
    }

    private static List<Wanted> locksFor(List<Name> names) {
        return names.stream()
                .map(name -> new Wanted(
                        name.text(),
                        !name.mode().isExclusive(),
                        TransactionLocks.NO_SLOT,
                        name.mode().isShared() ? 0 : name.mode().capacity()))
                .toList();
    }
}
