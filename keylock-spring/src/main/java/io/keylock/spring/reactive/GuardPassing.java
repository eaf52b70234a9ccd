package io.keylock.spring.reactive;

import io.keylock.spi.TransactionScope.Guard;
import io.keylock.spring.reactive.R2dbcSession.Place;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.WeakHashMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/**
 * Sees guards free, once for each hold and database: an earlier holder that takes one after that fails its check. Only one
 * of a hold's transactions asks at a time, and none afterwards, since they would mistake each other for that holder.
 */
final class GuardPassing {
    /** For each hold's guard. */
    private static final Map<Guard, Map<Place, Answer>> ANSWERS = Collections.synchronizedMap(new WeakHashMap<>());

    /** True once the guard was seen free, and false if the one who asked has given up. */
    private static final class Answer extends CompletableFuture<Boolean> {
        volatile boolean wasBusy;
        volatile long freeSince;
    }

    private final R2dbcSession session;
    private final List<Guard> guards;
    private final boolean mayWait;
    private final long start = System.nanoTime();

    GuardPassing(R2dbcSession session, List<Guard> guards, boolean mayWait) {
        this.session = session;
        this.guards = guards;
        this.mayWait = mayWait;
    }

    Mono<Void> pass() {
        return session.place()
                .flatMap(place -> Mono.using(Answer::new, own -> askOrAwait(place, own), own -> own.complete(false))
                        .repeat()
                        .any(passed -> passed))
                .then();
    }

    /** It asks for the guards that nobody else has taken on before it waits for the others, so no two wait for each other. */
    @SuppressWarnings("ReferenceEquality")
    private Mono<Boolean> askOrAwait(Place place, Answer own) {
        List<Guard> toAsk = new ArrayList<>();
        List<Mono<Boolean>> ofOthers = new ArrayList<>();
        for (Guard guard : guards) {
            Answer current = ANSWERS.computeIfAbsent(guard, any -> new ConcurrentHashMap<>(2))
                    .merge(place, own, (earlier, mine) -> earlier.getNow(true) ? earlier : mine);
            if (current == own) {
                toAsk.add(guard);
            } else {
                ofOthers.add(await(guard, current));
            }
        }
        return new GuardPolling(toAsk, place.schema())
                .untilFree(names -> session.number(session.sql.pass(names)), (busy, waited) -> {
                    own.wasBusy = true;
                    return mayWait && waited.compareTo(busy.patience()) < 0
                            ? Mono.empty()
                            : Mono.error(busy.refusal(null));
                })
                .doOnSuccess(none -> {
                    own.freeSince = System.nanoTime();
                    own.complete(true);
                })
                .thenMany(Flux.concat(ofOthers))
                .all(passed -> passed);
    }

    private Mono<Boolean> await(Guard guard, Answer other) {
        return Mono.fromFuture(other, true)
                .flatMap(passed -> !mayWait && other.wasBusy && (!passed || other.freeSince - start > 0)
                        ? Mono.error(guard.refusal(null))
                        : Mono.just(passed));
    }
}
