package io.keylock.jdbc.dialect;

import java.time.Duration;
import java.util.IdentityHashMap;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;

/**
 * Keeps one session alive while its server has been told to end it if it falls silent. The locks and guards on a session
 * have a share each: the first sets the limit, and the last puts the session's own setting back.
 */
public final class Heartbeat {
    private static final int BEATS_IN_A_LEASE = 4;
    private static final System.Logger LOG = System.getLogger(Heartbeat.class.getName());

    /** Its monitor guards the counts too, and is never held during a beat. */
    private static final IdentityHashMap<Object, Heartbeat> ALL = new IdentityHashMap<>();

    private final Liveness.Link link;
    private final AtomicBoolean beating = new AtomicBoolean();
    private Duration lease;
    private int shares;
    private @Nullable Alarm ticks;

    private Heartbeat(Liveness.Link link, Duration lease) {
        this.link = link;
        this.lease = lease;
    }

    /** Whether the session already has that limit, or a shorter one. */
    public static boolean covers(Liveness.Link link, Duration lease) {
        synchronized (ALL) {
            Heartbeat heartbeat = ALL.get(link.identity());
            return heartbeat != null && heartbeat.lease.compareTo(lease) <= 0;
        }
    }

    /** Takes a share, once the session has the limit. */
    public static Heartbeat join(Liveness.Link link, Duration lease) {
        synchronized (ALL) {
            Heartbeat known = ALL.get(link.identity());
            Heartbeat heartbeat = known != null ? known : new Heartbeat(link, lease);
            if (known == null || lease.compareTo(heartbeat.lease) < 0) {
                // First, since it fails if no thread can be started.
                Alarm faster = heartbeat.ticksFor(lease);
                heartbeat.stop();
                heartbeat.ticks = faster;
                heartbeat.lease = lease;
                ALL.put(link.identity(), heartbeat);
            }
            heartbeat.shares++;
            return heartbeat;
        }
    }

    /** Gives a share back. True for the last, whose owner must restore the session or end it. */
    public boolean leave() {
        synchronized (ALL) {
            if (--shares > 0) {
                return false;
            }
            stop();
            ALL.remove(link.identity());
            return true;
        }
    }

    private @Nullable Alarm ticksFor(Duration limit) {
        Liveness.Beat beat = link.beat();
        return beat == null ? null : Alarm.every(limit.toMillis() / BEATS_IN_A_LEASE, () -> tick(beat));
    }

    private void tick(Liveness.Beat beat) {
        if (beating.compareAndSet(false, true)) {
            try {
                Daemons.run(() -> send(beat));
            } catch (RuntimeException | Error noThread) {
                beating.set(false);
                throw noThread;
            }
        }
    }

    private void stop() {
        if (ticks != null) {
            ticks.cancel();
        }
    }

    private void send(Liveness.Beat beat) {
        try {
            beat.send();
        } catch (Exception broken) {
            // The holder finds out with its next statement.
            LOG.log(System.Logger.Level.DEBUG, "Could not send a heartbeat to session " + link.session(), broken);
        } finally {
            beating.set(false);
        }
    }
}
