package io.keylock.spring.reactive;

import io.r2dbc.spi.Connection;
import io.r2dbc.spi.IsolationLevel;
import org.jspecify.annotations.Nullable;
import reactor.core.publisher.Mono;

/** Whether all of a transaction's reads go through the snapshot of its first. */
final class R2dbcIsolation {
    private final @Nullable R2dbcSession session;
    private volatile boolean oneSnapshot;
    private volatile boolean confirmed;

    R2dbcIsolation(Connection connection, @Nullable R2dbcSession session) {
        IsolationLevel level = connection.getTransactionIsolationLevel();
        this.session = session;
        // Under SERIALIZABLE, MySQL's reads lock and see the current row.
        this.oneSnapshot = IsolationLevel.REPEATABLE_READ.equals(level)
                || (IsolationLevel.SERIALIZABLE.equals(level) && (session == null || session.sql.fixesSnapshot()));
    }

    /** By the driver's word, unless the server has been asked. */
    boolean mayKeepOneSnapshot() {
        return oneSnapshot;
    }

    /** PostgreSQL's driver goes on reporting the level of a transaction whose commit has failed, so the server is asked. */
    Mono<Boolean> keepsOneSnapshot() {
        R2dbcSession on = session;
        if (!oneSnapshot || confirmed || on == null || !on.sql.fixesSnapshot()) {
            return Mono.just(oneSnapshot);
        }
        return on.text("SHOW transaction_isolation").map(level -> {
            oneSnapshot = !level.startsWith("read ");
            confirmed = true;
            return oneSnapshot;
        });
    }
}
