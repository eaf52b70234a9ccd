package io.keylock.spring.reactive;

import io.keylock.jdbc.transaction.GuardWait;
import io.keylock.spi.TransactionScope.Guard;
import java.time.Duration;
import java.util.List;
import reactor.core.publisher.Mono;

/** Holds guards for one commit. The server ends a session that stays silent meanwhile, so they need no heartbeat. */
final class GuardHolding {
    /** One holder's transactions commit in turn, which a call that may not wait for its key must still allow. */
    private static final Duration LEAST_PATIENCE = Duration.ofSeconds(10);

    private final R2dbcSession session;
    private final List<Guard> guards;
    private final Duration lease;

    /** Set before anything is taken, since a statement that fails may have taken some. */
    private volatile List<String> undo = List.of();

    GuardHolding(R2dbcSession session, List<Guard> guards) {
        this.session = session;
        this.guards = guards;
        this.lease = GuardWait.leaseOf(guards);
    }

    /** A busy guard may well mean a lost key, so the check runs before each pause. */
    Mono<Void> take(Mono<Void> check) {
        return session.place().flatMap(place -> {
            GuardPolling polling = new GuardPolling(guards, place.schema());
            undo = session.sql.afterHolding(polling.names, lease);
            return session.run(session.sql.beforeHolding(polling.names, lease))
                    .then(polling.untilFree(
                            names -> session.number(session.sql.hold(names, lease)),
                            (busy, waited) ->
                                    waited.compareTo(LEAST_PATIENCE) < 0 || waited.compareTo(busy.patience()) < 0
                                            ? check
                                            : check.then(Mono.error(busy.refusal(null)))));
        });
    }

    Mono<Void> release() {
        return session.runOrClose(undo);
    }
}
