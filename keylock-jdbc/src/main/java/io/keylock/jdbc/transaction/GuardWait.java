package io.keylock.jdbc.transaction;

import io.keylock.jdbc.dialect.Silence;
import io.keylock.spi.TransactionScope.Guard;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Map;

/**
 * One wait for some guards. A guard is busy only after a lock has been lost, so this polls: that needs nothing of the
 * server, and answers an interrupt. The thread's interrupt flag is clear until it is closed.
 */
public final class GuardWait implements AutoCloseable {
    private static final long LONGEST_PAUSE_MILLIS = 50;
    private static final Duration LONGEST_LEASE = Duration.ofDays(1);

    /** Asks for the names, and returns those that are busy. */
    interface Question {
        List<String> ask(List<String> names) throws SQLException;
    }

    private final Connection connection;
    private final Duration patience;
    private final long start = System.nanoTime();

    /** With the flag set, a virtual thread's socket closes. */
    private boolean interrupted = Thread.interrupted();

    GuardWait(Connection connection, Collection<Guard> guards) {
        this.connection = connection;
        this.patience = guards.stream()
                .map(Guard::patience)
                .min(Comparator.naturalOrder())
                .orElseThrow();
    }

    /** The shortest that any of them asks for, as a server takes it, or zero if none asks for one. */
    public static Duration leaseOf(Collection<Guard> guards) {
        return guards.stream()
                .map(Guard::lease)
                .filter(lease -> lease.compareTo(Duration.ZERO) > 0)
                .min(Comparator.naturalOrder())
                .map(lease -> Duration.ofSeconds(Math.max(1, Math.min(lease.toSeconds(), LONGEST_LEASE.toSeconds()))))
                .orElse(Duration.ZERO);
    }

    int silenceMillis() {
        return Silence.millisWithin(patience.minusNanos(System.nanoTime() - start));
    }

    /** Returns once none is busy. The first question is about all, and each later one about those that were busy. */
    void until(Map<String, Guard> wanted, Question first, Question later) throws SQLException, InterruptedException {
        List<String> busy = wanted.isEmpty() ? List.of() : ask(first, List.copyOf(wanted.keySet()));
        for (long pause = 1; !busy.isEmpty(); pause = Math.min(2 * pause, LONGEST_PAUSE_MILLIS)) {
            for (String name : busy) {
                Guard guard = wanted.get(name);
                if (guard != null && guard.patience().compareTo(Duration.ofNanos(System.nanoTime() - start)) <= 0) {
                    throw guard.refusal(null);
                }
            }
            if (interrupted) {
                throw new InterruptedException();
            }
            try {
                Thread.sleep(pause);
            } catch (InterruptedException now) {
                interrupted = true;
                throw now;
            }
            busy = ask(later, busy);
        }
    }

    @Override
    public void close() {
        if (interrupted) {
            Thread.currentThread().interrupt();
        }
    }

    private List<String> ask(Question question, List<String> names) throws SQLException {
        return bound(() -> question.ask(names));
    }

    <T> T bound(Silence.Work<T> work) throws SQLException {
        return Silence.bound(connection, silenceMillis(), () -> PoolHooks.abort(connection), work);
    }
}
