package io.keylock.jdbc.dialect;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * A timer for work that is nearly always cancelled first. Setting and cancelling one only changes a set. One thread looks
 * through that set every 50 ms, and exactly when an alarm that it has seen is due. So it must be woken only for an
 * alarm that is due before its next look. It ends when it finds no alarm, and none has been set since its last look.
 */
final class Alarm {
    private static final long LOOK_NANOS = MILLISECONDS.toNanos(50);
    private static final System.Logger LOG = System.getLogger(Alarm.class.getName());

    /** Its monitor is never held while an alarm rings. */
    private static final Set<Alarm> PENDING = new HashSet<>();

    @GuardedBy("PENDING")
    private static @Nullable Thread watcher;

    @GuardedBy("PENDING")
    private static long nextLook;

    @GuardedBy("PENDING")
    private static boolean setSinceLastLook;

    private final Runnable ring;
    private final long nanos;
    private final boolean repeats;

    @GuardedBy("PENDING")
    private long due;

    private Alarm(long millis, boolean repeats, Runnable ring) {
        this.nanos = MILLISECONDS.toNanos(millis);
        this.repeats = repeats;
        this.ring = ring;
    }

    /** Rings once. The work must not block. */
    static Alarm after(long millis, Runnable ring) {
        return new Alarm(millis, false, ring).set();
    }

    /** Rings until it is cancelled. The work must not block. */
    static Alarm every(long millis, Runnable ring) {
        return new Alarm(millis, true, ring).set();
    }

    /** An alarm that has just fallen due may still ring. */
    void cancel() {
        synchronized (PENDING) {
            PENDING.remove(this);
        }
    }

    private Alarm set() {
        long now = System.nanoTime();
        synchronized (PENDING) {
            due = now + nanos;
            if (watcher == null) {
                watcher = Daemons.start("keylock-sql-timer", Alarm::watch);
                nextLook = now;
            } else if (due - nextLook < 0) {
                LockSupport.unpark(watcher);
            }
            setSinceLastLook = true;
            PENDING.add(this);
        }
        return this;
    }

    private static void watch() {
        for (boolean goesOn = true; goesOn; ) {
            try {
                goesOn = ringOrSleep();
            } catch (RuntimeException | Error passing) {
                // As for want of memory. Without this thread, no session would get its heartbeat.
                LockSupport.parkNanos(LOOK_NANOS);
            }
        }
    }

    /** False if the thread is no longer needed. */
    private static boolean ringOrSleep() {
        List<Alarm> ringing;
        long until;
        synchronized (PENDING) {
            if (PENDING.isEmpty() && !setSinceLastLook) {
                watcher = null;
                return false;
            }
            ringing = look(System.nanoTime());
            until = nextLook;
        }
        if (ringing.isEmpty()) {
            // An interrupt would keep it from ever sleeping again.
            Thread.interrupted();
            LockSupport.parkNanos(until - System.nanoTime());
        } else {
            // No sleep follows, since the work may have used up a wake-up.
            ringing.forEach(Alarm::ringSafely);
        }
        return true;
    }

    /** Returns those that are due, and plans the next look. */
    @GuardedBy("PENDING")
    private static List<Alarm> look(long now) {
        List<Alarm> ringing = new ArrayList<>(0);
        setSinceLastLook = false;
        nextLook = now + LOOK_NANOS;
        for (Alarm alarm : PENDING) {
            if (alarm.due - now <= 0) {
                alarm.due = now + alarm.nanos;
                ringing.add(alarm);
            } else if (alarm.due - nextLook < 0) {
                nextLook = alarm.due;
            }
        }
        ringing.stream().filter(alarm -> !alarm.repeats).forEach(PENDING::remove);
        return ringing;
    }

    private void ringSafely() {
        try {
            ring.run();
        } catch (RuntimeException | Error failure) {
            // Such as a thread that could not be started. The other alarms must still ring.
            LOG.log(System.Logger.Level.WARNING, "Could not watch over a connection", failure);
        }
    }
}
