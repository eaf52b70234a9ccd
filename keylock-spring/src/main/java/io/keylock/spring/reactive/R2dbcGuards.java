package io.keylock.spring.reactive;

import io.keylock.KeyLock;
import io.keylock.spi.TransactionScope.Guard;
import io.r2dbc.spi.Connection;
import io.r2dbc.spi.R2dbcException;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;
import reactor.core.publisher.Mono;
import reactor.core.scheduler.Schedulers;

/**
 * The commit guards of one R2DBC transaction. Each is seen free before the first statement under its key, and held from
 * before the last check until the commit has ended. So a holder that passed that check has committed before the next one reads.
 */
final class R2dbcGuards {
    /** A call whose keys the transaction keeps. */
    static final class Member {
        final KeyLock lock;
        final List<Guard> guards;

        Member(KeyLock lock, List<Guard> guards) {
            this.lock = lock;
            this.guards = guards;
        }
    }

    private final Connection connection;
    private final @Nullable R2dbcSession session;
    private final R2dbcIsolation isolation;
    private final Set<Member> unpassed = ConcurrentHashMap.newKeySet();
    private final Set<Member> writers = ConcurrentHashMap.newKeySet();

    R2dbcGuards(Connection connection, @Nullable R2dbcSession session, R2dbcIsolation isolation) {
        this.connection = connection;
        this.session = session;
        this.isolation = isolation;
    }

    void add(Member member) {
        if (session != null && !member.guards.isEmpty()) {
            unpassed.add(member);
        }
    }

    /** Has the commit check it. Without guards its locks cannot be lost. */
    void addWriter(Member member) {
        if (!member.guards.isEmpty()) {
            writers.add(member);
        }
    }

    void remove(Member member) {
        unpassed.remove(member);
        writers.remove(member);
    }

    boolean checks(Member member) {
        return writers.contains(member);
    }

    boolean arePassed() {
        return unpassed.isEmpty();
    }

    Mono<Void> pass() {
        return Mono.defer(() -> {
            List<Member> due = List.copyOf(unpassed);
            R2dbcSession on = session;
            if (on == null || due.isEmpty()) {
                return Mono.empty();
            }
            List<Guard> guards = guardsOf(due);
            // Waiting is no use once the question itself has fixed the snapshot.
            Mono<Void> passing = isolation
                    .keepsOneSnapshot()
                    .flatMap(one -> new GuardPassing(on, guards, !(one && on.sql.fixesSnapshot())).pass());
            return refusing(on, guards, passing.doOnSuccess(none -> due.forEach(unpassed::remove)));
        });
    }

    Mono<Void> commit() {
        return Mono.defer(() -> {
            List<Member> members = List.copyOf(writers);
            R2dbcSession on = session;
            Mono<Void> commit = Mono.defer(() -> Mono.from(connection.commitTransaction()));
            if (members.isEmpty()) {
                return commit;
            }
            List<Guard> guards = guardsOf(members);
            Mono<Void> check = Mono.<Void>fromRunnable(() -> members.forEach(each -> each.lock.ensureHeld()))
                    .subscribeOn(Schedulers.boundedElastic());
            if (on == null) {
                return check.then(commit);
            }
            GuardHolding holding = new GuardHolding(on, guards);
            // The pass comes first, or a transaction beside this one could take its hold for an earlier holder's.
            return pass().then(Mono.usingWhen(
                    Mono.just(holding),
                    held -> refusing(on, guards, held.take(check)).then(check).then(commit),
                    GuardHolding::release));
        });
    }

    private static Mono<Void> refusing(R2dbcSession on, List<Guard> guards, Mono<Void> asking) {
        return asking.onErrorComplete(on::needsNoGuard)
                .onErrorMap(R2dbcException.class, failure -> guards.get(0).refusal(failure));
    }

    private static List<Guard> guardsOf(List<Member> members) {
        Set<Guard> distinct = new LinkedHashSet<>();
        members.forEach(member -> distinct.addAll(member.guards));
        return List.copyOf(distinct);
    }
}
