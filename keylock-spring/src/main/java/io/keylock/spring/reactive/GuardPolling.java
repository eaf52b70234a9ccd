package io.keylock.spring.reactive;

import io.keylock.jdbc.dialect.Dialect.NamedLocks.Name;
import io.keylock.jdbc.dialect.GuardSql;
import io.keylock.jdbc.transaction.GuardName;
import io.keylock.spi.TransactionScope.Guard;
import java.time.Duration;
import java.util.Comparator;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BiFunction;
import java.util.function.Function;
import reactor.core.publisher.Mono;

/** Asks for guards in the order of their keys, and goes on from a busy one after a pause. So two that hold some never wait for each other. */
final class GuardPolling {
    private static final int LONGEST_PAUSE_MILLIS = 16;

    final List<Name> names;

    private final List<Guard> guards;
    private final long start = System.nanoTime();
    private final AtomicInteger done = new AtomicInteger();
    private final AtomicInteger pauseMillis = new AtomicInteger(1);

    GuardPolling(List<Guard> unsorted, String schema) {
        this.guards = unsorted.stream()
                .sorted(Comparator.comparing(Guard::key).thenComparing(Guard::namespace))
                .toList();
        this.names = guards.stream()
                .map(guard -> new Name(GuardName.of(schema, guard.namespace(), guard.key()), guard.mode()))
                .toList();
    }

    /** Once. {@code whenBusy} also gets the time that has passed, and ends the wait by failing. */
    Mono<Void> untilFree(
            Function<List<Name>, Mono<Integer>> firstBusy, BiFunction<Guard, Duration, Mono<Void>> whenBusy) {
        Mono<Void> step = Mono.defer(() -> {
            int end = Math.min(names.size(), done.get() + GuardSql.MOST_NAMES);
            return firstBusy.apply(names.subList(done.get(), end)).flatMap(position -> {
                if (position == 0) {
                    done.set(end);
                    return Mono.empty();
                }
                Guard busy = guards.get(done.addAndGet(position - 1));
                int pause = pauseMillis.getAndUpdate(last -> Math.min(2 * last, LONGEST_PAUSE_MILLIS));
                return whenBusy.apply(busy, Duration.ofNanos(System.nanoTime() - start))
                        .then(Mono.delay(Duration.ofMillis(pause)))
                        .then();
            });
        });
        return names.isEmpty()
                ? Mono.empty()
                : step.repeat(() -> done.get() < names.size()).then();
    }
}
