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
    /** For each hold's guard. True once it was seen free, and false if the one who asked has given up. */
    private static final Map<Guard, Map<Place, CompletableFuture<Boolean>>> ANSWERS =
            Collections.synchronizedMap(new WeakHashMap<>());

    private GuardPassing() {}

    static Mono<Void> pass(R2dbcSession session, List<Guard> guards, boolean mayWait) {
        return session.place()
                .flatMap(place ->
                        askOrAwait(session, place, guards, mayWait).repeat().any(passed -> passed))
                .then();
    }

    /** It asks for its own before it waits for the others, so no two wait for each other. */
    private static Mono<Boolean> askOrAwait(R2dbcSession session, Place place, List<Guard> guards, boolean mayWait) {
        return Mono.using(
                () -> new Round(place, guards),
                round -> new GuardPolling(round.own, place.schema())
                        .untilFree(
                                names -> session.number(session.sql.pass(names)),
                                (busy, waited) -> mayWait && waited.compareTo(busy.patience()) < 0
                                        ? Mono.empty()
                                        : Mono.error(busy.refusal(null)))
                        .doOnSuccess(none -> round.answer.complete(true))
                        .thenMany(Flux.fromIterable(round.ofOthers))
                        .concatMap(answer -> Mono.fromFuture(answer, true))
                        .all(passed -> passed),
                round -> round.answer.complete(false));
    }

    /** Takes on the guards that nobody else is asking for or has passed. */
    private static final class Round {
        final CompletableFuture<Boolean> answer = new CompletableFuture<>();
        final List<Guard> own = new ArrayList<>();
        final List<CompletableFuture<Boolean>> ofOthers = new ArrayList<>();

        @SuppressWarnings("ReferenceEquality")
        Round(Place place, List<Guard> guards) {
            for (Guard guard : guards) {
                CompletableFuture<Boolean> current = ANSWERS.computeIfAbsent(guard, any -> new ConcurrentHashMap<>(2))
                        .merge(place, answer, (earlier, mine) -> earlier.getNow(true) ? earlier : mine);
                if (current == answer) {
                    own.add(guard);
                } else {
                    ofOthers.add(current);
                }
            }
        }
    }
}
