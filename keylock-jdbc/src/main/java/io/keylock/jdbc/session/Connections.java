package io.keylock.jdbc.session;

import io.keylock.jdbc.PinningDataSource;
import io.keylock.jdbc.pinning.PinnedConnection;
import io.keylock.spi.LockRequest;
import java.sql.SQLException;
import org.jspecify.annotations.Nullable;

/** Where a request gets its connection: its thread's, or its asynchronous call's. */
record Connections(PinningDataSource dataSource, int forCalls, String setting) {

    void requireRoomForACall() {
        dataSource.callPins().boundWithin(0, forCalls, setting);
    }

    boolean hasOne(LockRequest request) {
        LockRequest.Call call = request.call();
        return call == null
                ? dataSource.callerHasConnection()
                : dataSource.callPins().has(call);
    }

    /** Null if other calls had all that calls may have, for as long as it could wait. */
    @Nullable
    PinnedConnection pin(LockRequest request) throws SQLException {
        LockRequest.Call call = request.call();
        return call == null ? dataSource.pin() : dataSource.callPins().pin(request, call, forCalls, setting);
    }

    /** Whether the request's connection counts towards a bound that holds up others. */
    boolean isWantedFrom(LockRequest request) {
        return request.call() != null && dataSource.callPins().anyoneWaits();
    }
}
