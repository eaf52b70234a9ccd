package io.keylock.jdbc.session;

import static java.util.Objects.requireNonNull;

import io.keylock.jdbc.pinning.PinnedConnection;
import io.keylock.spi.Grant;
import io.keylock.spi.LockRequest;
import java.sql.SQLException;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/** One request's tries at its lock. Between two of them it has no connection that it did not come with. */
final class Acquisition {
    interface Locks {
        SessionLock on(PinnedConnection pin) throws SQLException;
    }

    /** How long a seat is kept from those who stand, while the key is not known to change hands. */
    private static final long FIRST_PATIENCE_NANOS = 500_000_000;

    /** And once it is. It doubles whenever it was too short to reach the head of the server's queue. */
    private static final long QUEUE_PATIENCE_NANOS = 4_000_000_000L;

    private static final long POOL_STALL_NANOS = 100_000_000;
    private static final int SHORT_TURNS_AFTER_STALL = 20;

    private final LockRequest request;
    private final Connections connections;
    private final WaitingRoom room;
    private final Locks locks;

    /** During an attempt. It ends up in the grant, or closed. */
    private @Nullable PinnedConnection pin;

    private long lastHolder;

    /** Others pass the key among themselves, so it is never free, and only a place in the server's queue gets it. */
    private boolean changesHands;

    private long queuePatience = QUEUE_PATIENCE_NANOS;
    private int shortTurns;
    private long poolMark;
    private long poolMarkSince;

    Acquisition(LockRequest request, Connections connections, WaitingRoom room, Locks locks) {
        this.request = request;
        this.connections = connections;
        this.room = room;
        this.locks = locks;
    }

    @Nullable
    Grant run() throws Exception {
        boolean inLine = false;
        try {
            for (int tries = 0; tries == 0 || request.mayWait(); tries++) {
                boolean ownConnection = connections.hasOne(request);
                if (tries > 0 && !ownConnection) {
                    inLine = true;
                    if (!room.isNext()) {
                        request.pause(room.pauseAfter(tries));
                    }
                    if (!request.mayWait()) {
                        break;
                    }
                }
                if (ownConnection) {
                    pin = connections.pin(request);
                } else if (!request.standAsideFor(() -> pin = connections.pin(request)) || pin == null) {
                    break;
                }
                Grant grant = inLine
                        ? askFromRoom()
                        : ask(tries == 0, tries == 0 ? 0 : ServerWait.LONGEST_MILLIS, () -> false);
                if (grant != null) {
                    return grant;
                }
                unpin();
            }
            return null;
        } finally {
            if (inLine) {
                room.leave();
            }
            unpin();
        }
    }

    private @Nullable Grant askFromRoom() throws Exception {
        if (!room.trySit()) {
            return ask(false, 0, () -> false);
        }
        try {
            if (shortTurns > 0) {
                shortTurns--;
                return ask(false, WaitingRoom.LONGEST_SITTING_MILLIS, () -> false);
            }
            if (!changesHands && room.anyoneStands()) {
                return ask(false, room.sittingMillis(), () -> false);
            }
            long start = System.nanoTime();
            long patience = changesHands ? queuePatience : FIRST_PATIENCE_NANOS;
            long holderBefore = lastHolder;
            poolMark = -1;
            Grant grant = ask(
                    false,
                    ServerWait.LONGEST_MILLIS,
                    () -> poolIsStalled() || (System.nanoTime() - start > patience && room.anyoneStands()));
            changesHands = lastHolder != holderBefore;
            queuePatience = Math.min(Math.max(queuePatience, 2 * patience), 8 * QUEUE_PATIENCE_NANOS);
            return grant;
        } finally {
            room.getUp();
        }
    }

    /** Others wait for the pool and it serves nobody, so the seat may be the connection that they need. */
    private boolean poolIsStalled() {
        long mark = requireNonNull(pin).poolQueueMark();
        if (connections.isWantedFrom(request)) {
            shortTurns = SHORT_TURNS_AFTER_STALL;
        } else if (mark < 0 || mark != poolMark) {
            poolMark = mark;
            poolMarkSince = System.nanoTime();
        } else if (System.nanoTime() - poolMarkSince >= POOL_STALL_NANOS) {
            shortTurns = SHORT_TURNS_AFTER_STALL;
        }
        return shortTurns > 0;
    }

    private @Nullable Grant ask(boolean first, long waitMillis, BooleanSupplier mustLeave) throws Exception {
        SessionLock lock = locks.on(requireNonNull(pin));
        long remainingMillis = request.remaining().plusNanos(999_999).toMillis();
        if (lock.take(request, first, Math.min(waitMillis, remainingMillis), mustLeave)) {
            pin = null;
            return lock;
        }
        changesHands |= lastHolder != 0 && lastHolder != lock.holder();
        lastHolder = lock.holder();
        return null;
    }

    private void unpin() throws SQLException {
        PinnedConnection used = pin;
        pin = null;
        if (used != null) {
            used.close();
        }
    }
}
