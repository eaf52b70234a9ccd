package io.keylock.mysql;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import io.keylock.jdbc.dialect.MySqlGate;
import io.keylock.jdbc.session.Answer;
import io.keylock.jdbc.session.Exchange;
import io.keylock.jdbc.session.LockSql;
import io.keylock.spi.LockMode;
import java.sql.SQLException;
import java.util.concurrent.locks.LockSupport;

/**
 * One try at a key. Waiters of every mode queue for the gate, and the first keeps it until it is served, so nobody starves: a
 * writer while it waits for each slot to empty, and a member while it polls for a free one.
 */
final class NamedLock implements LockSql.Statements {
    /** The column is a word on newer MariaDB. {@code super_read_only} implies the first; Aurora sets the second. */
    static final String WRITABLE =
            "CONCAT(@@global.read_only) IN ('0', 'OFF') AND CONCAT(@@global.innodb_read_only) IN ('0', 'OFF')";

    static final String LAST_COLUMNS = ", " + WRITABLE + ", CONNECTION_ID()";

    private static final long LONGEST_PAUSE_MILLIS = 10;

    private final MySqlGate gate;
    private final MySqlGate guard;
    private final LockMode mode;

    /** Gives back what the statement under way may have left, should it be stopped. Empty if there is none. */
    private String undo = "";

    NamedLock(LockName name, String guard, LockMode mode) {
        this.gate = new MySqlGate(name.toString());
        this.guard = new MySqlGate(guard);
        this.mode = mode;
    }

    static boolean isCycle(SQLException failure) {
        return failure.getErrorCode() == 3058 || failure.getErrorCode() == 1213;
    }

    /** 1 with the lock, or 0 without. Guards are looked at last, when no earlier holder can still take one and commit. */
    String takeUnguarded() {
        return mode.isExclusive()
                ? gate.take(mode, guard.otherAtGate(), guard.members())
                : gate.take(mode, guard.otherAtGate());
    }

    String release() {
        return gate.release(mode);
    }

    String isHeldBy(String session) {
        return gate.isHeldBy(session, mode);
    }

    @Override
    public Answer take(Exchange exchange, long waitMillis) throws SQLException {
        long end = System.nanoTime() + MILLISECONDS.toNanos(waitMillis);
        try {
            Sighting last = mode.isExclusive() ? takeAlone(exchange, waitMillis, end) : join(exchange, waitMillis, end);
            if (last.isQueued()) {
                ask(exchange, 0, leaveGate());
            }
            undo = "";
            return last.answer();
        } catch (SQLException failure) {
            // After any other failure the caller looks, once it has stopped cancelling.
            if (isCycle(failure)) {
                try {
                    look(exchange);
                } catch (SQLException unknown) {
                    exchange.pin().discard();
                    failure.addSuppressed(unknown);
                }
            }
            throw failure;
        }
    }

    @Override
    public Answer look(Exchange exchange) throws SQLException {
        Answer answer = ask(exchange, 0, undo.isEmpty() ? "0" : "CONCAT(" + undo + ") = 'no'")
                .answer();
        undo = "";
        return answer;
    }

    @Override
    public String describe(Answer answer) {
        return answer.application();
    }

    private Sighting takeAlone(Exchange exchange, long waitMillis, long end) throws SQLException {
        undo = leaveGate();
        Sighting seen = ask(exchange, waitMillis, atGate(waitMillis, Sighting.QUEUED));
        while (seen.isQueued()) {
            String slot = seen.occupiedSlot();
            if (slot == null) {
                return seen.granted();
            }
            long millis = millisLeft(exchange, end);
            if (millis == 0) {
                break;
            }
            String leaveSlot = "(RELEASE_LOCK('" + slot + "') <=> 1)";
            undo = leaveSlot + ", " + leaveGate();
            seen = ask(
                    exchange,
                    millis,
                    "IF(CONCAT(" + await(slot, millis) + ", " + leaveSlot + ") = 'no', 0, " + Sighting.QUEUED + ")");
        }
        return seen;
    }

    private Sighting join(Exchange exchange, long waitMillis, long end) throws SQLException {
        undo = release() + ", " + leaveGate();
        if (waitMillis == 0) {
            return ask(exchange, 0, "IF(" + WRITABLE + ", " + takeUnguarded() + ", 0)");
        }
        String enter = "IF(" + gate.takeSlot(mode) + ", " + leaveGate() + " < 2, " + Sighting.QUEUED + ")";
        Sighting seen = ask(exchange, waitMillis, atGate(waitMillis, enter));
        for (long pause = 1; seen.isQueued() && millisLeft(exchange, end) > 0; ) {
            LockSupport.parkNanos(MILLISECONDS.toNanos(pause));
            pause = Math.min(2 * pause, LONGEST_PAUSE_MILLIS);
            seen = ask(exchange, 0, enter);
        }
        return seen;
    }

    private String atGate(long millis, String then) {
        return "IF(" + WRITABLE + ", IF(" + await(gate.name(), millis) + ", " + then + ", 0), 0)";
    }

    private String leaveGate() {
        return gate.release(LockMode.EXCLUSIVE);
    }

    /** MySQL rounds the timeout to seconds, so a hint ends the wait. Only MariaDB reads the comment with the fraction. */
    private static String await(String name, long millis) {
        String seconds = millis == 0 ? "0" : (millis / 1000 + 1) + " /*M! * 0 + " + millis + " / 1000 */";
        return "COALESCE(GET_LOCK('" + name + "', " + seconds + "), IS_USED_LOCK('" + name + "') <=> CONNECTION_ID())";
    }

    private static long millisLeft(Exchange exchange, long end) {
        return exchange.isCancelled() || Thread.currentThread().isInterrupted()
                ? 0
                : Math.max(0, NANOSECONDS.toMillis(end - System.nanoTime()));
    }

    private Sighting ask(Exchange exchange, long waitMillis, String step) throws SQLException {
        String hint = waitMillis == 0 ? "" : "/*+ MAX_EXECUTION_TIME(" + waitMillis + ") */ ";
        return Sighting.of(
                exchange.query("SELECT " + hint + Sighting.after(step, gate, guard) + " AS seen, NULL" + LAST_COLUMNS),
                gate,
                guard,
                mode);
    }
}
