package io.keylock.spring;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.keylock.HeldKey;
import io.keylock.InMemoryKeyLockManager;
import io.keylock.KeyLockSettings;
import io.keylock.KeyLockTimeoutException;
import io.keylock.spring.micrometer.KeyLockMetrics;
import io.keylock.spring.micrometer.KeyLockObservations;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import io.micrometer.observation.Observation;
import io.micrometer.observation.ObservationRegistry;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.reactivestreams.Subscription;
import org.springframework.context.annotation.Bean;
import org.springframework.jdbc.datasource.DataSourceTransactionManager;
import org.springframework.jdbc.datasource.DriverManagerDataSource;
import org.springframework.transaction.annotation.EnableTransactionManagement;
import org.springframework.transaction.annotation.Transactional;
import reactor.core.Disposable;
import reactor.core.Disposables;
import reactor.core.publisher.BaseSubscriber;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.core.publisher.Sinks;
import reactor.core.scheduler.Schedulers;
import reactor.util.context.ContextView;

class AsyncMethodTest {
    private static final Duration LONG = Duration.ofSeconds(60);

    @RegisterExtension
    final Application app = new Application();

    private final Disposable.Composite holders = Disposables.composite();

    @AfterEach
    void endHolders() {
        holders.dispose();
    }

    static class Work {
        @KeyLocked(type = "k", key = "#p0", timeout = "60s")
        public <T> Mono<T> mono(int id, Callable<Mono<T>> body) throws Exception {
            return body.call();
        }

        @KeyLocked(type = "k", key = "#p0")
        public <T> Flux<T> flux(int id, Flux<T> body) {
            return body;
        }

        @KeyLocked(type = "k", key = "#p0", timeout = "60s")
        public <T> CompletionStage<T> stage(int id, Supplier<CompletionStage<T>> body) {
            return body.get();
        }

        @KeyLocked(type = "k", key = "1", onBusy = OnBusy.SKIP)
        public Mono<String> skipping(Mono<String> body) {
            return body;
        }

        @KeyLocked(type = "k", key = "1", onBusy = OnBusy.SKIP)
        public CompletableFuture<Optional<String>> skippingFuture() {
            return CompletableFuture.completedFuture(Optional.of("ran"));
        }

        @KeyLocked(type = "k", key = "1", timeout = "100ms")
        public Mono<String> impatient() {
            return Mono.just("ran");
        }

        @KeyLocked(type = "k", key = "1", shared = true)
        public Mono<String> shared() {
            return Mono.never();
        }

        @KeyLocked(type = "k", key = "2", permits = "2", timeout = "0s")
        public Mono<String> permits() {
            return Mono.never();
        }
    }

    @Test
    void aMonoLocksForEachSubscriptionAndAnswersAfterTheRelease() throws Exception {
        AtomicInteger calls = new AtomicInteger();
        Mono<String> locked = app.start(Work.class)
                .mono(1, () -> Mono.just(calls.incrementAndGet() + " under " + held()))
                .map(value -> value + ", then " + held());

        assertThat(calls).hasValue(0);
        assertThat(locked.block(LONG)).isEqualTo("1 under [k:1], then []");
        assertThat(locked.block(LONG)).isEqualTo("2 under [k:1], then []");
    }

    @Test
    void aFailureComesAfterTheRelease() throws Exception {
        Mono<Object> locked = app.start(Work.class).mono(1, () -> {
            throw new IOException("broken");
        });

        assertThat(locked.onErrorResume(IOException.class, e -> Mono.just(held()))
                        .block(LONG))
                .isEqualTo(List.of());
    }

    @Test
    void aFluxHoldsItsKeyUntilItEndsOrIsCancelled() {
        Work work = app.start(Work.class);

        assertThat(work.flux(1, Flux.just(1, 2))
                        .map(each -> held())
                        .concatWith(Mono.fromSupplier(this::held))
                        .collectList()
                        .block(LONG))
                .containsExactly(List.of("k:1"), List.of("k:1"), List.of());
        Disposable endless = work.flux(1, Flux.never()).subscribe();
        assertThat(app.locks.heldKeys()).singleElement().matches(HeldKey::isAsync);
        endless.dispose();
        assertThat(held()).isEmpty();
    }

    @Test
    void cancellingAWaitLeavesNothing() throws Exception {
        Work work = app.start(Work.class);
        AtomicInteger calls = new AtomicInteger();
        app.holdElsewhere("k:1");
        Disposable waiting =
                work.mono(1, () -> Mono.just(calls.incrementAndGet())).subscribe();
        app.awaitWaiter("k:1");

        waiting.dispose();

        await().until(() -> app.locks.heldKeys().get(0).waiters() == 0);
        app.releaseElsewhere();
        assertThat(calls).hasValue(0);
    }

    @Test
    void aCallInTheSameContextEntersAgain() throws Exception {
        Work work = app.start(Work.class);

        assertThat(work.mono(1, () -> work.mono(2, () -> work.skipping(Mono.just("in"))))
                        .block(LONG))
                .isEqualTo("in");
    }

    @Test
    void callsSideBySideInsideOneHolderTakeTurns() throws Exception {
        Work work = app.start(Work.class);
        AtomicInteger count = new AtomicInteger();
        Mono<Integer> increment =
                Mono.fromSupplier(count::get).delayElement(Duration.ofMillis(2)).doOnNext(seen -> count.set(seen + 1));
        Mono<Integer> nested = work.mono(1, () -> increment);
        Flux<Integer> stream = work.flux(1, increment.repeat(1));

        work.flux(1, Flux.merge(stream, stream, nested, work.mono(1, () -> nested), work.mono(2, () -> nested)))
                .blockLast(LONG);

        assertThat(count).hasValue(7);
    }

    @Test
    void aHolderEntersItsKeyForEachElementOfANestedFlux() throws Exception {
        Work work = app.start(Work.class);
        Flux<Integer> each = work.flux(1, Flux.range(0, 100)).concatMap(i -> work.flux(1, Flux.just(i)), 0);

        assertThat(work.flux(1, each).count().block(LONG)).isEqualTo(100);
    }

    @Test
    void aNestedFluxThatNobodyWaitsForKeepsItsSubscribersPace() {
        Work work = app.start(Work.class);
        AtomicInteger made = new AtomicInteger();
        Flux<Integer> endless = work.flux(1, Flux.generate(sink -> sink.next(made.incrementAndGet())));

        assertThat(work.flux(1, endless).take(3).blockLast(LONG)).isEqualTo(3);
        assertThat(made).hasValue(3);
    }

    @Test
    void aNestedFluxRunsAheadOnlyWhileACallWaitsForIt() throws Exception {
        Work work = app.start(Work.class);
        ContextView inside = insideAHolder(work);
        Sinks.Many<Integer> source = Sinks.many().multicast().directBestEffort();
        Paced subscriber = work.flux(1, source.asFlux()).contextWrite(inside).subscribeWith(new Paced());

        assertThat(work.skipping(Mono.just("ran")).contextWrite(inside).block(LONG))
                .isNull();
        assertThat(taken(source)).isZero();

        Disposable waiter = work.mono(1, Mono::empty).contextWrite(inside).subscribe();
        assertThat(taken(source)).isEqualTo(10);
        waiter.dispose();
        assertThat(taken(source)).isEqualTo(1);

        assertThatThrownBy(() -> work.impatient().contextWrite(inside).block(LONG))
                .isInstanceOf(KeyLockTimeoutException.class);
        assertThat(taken(source)).isEqualTo(1);

        subscriber.request(15);
        assertThat(taken(source)).isEqualTo(3);
        assertThat(subscriber.received).hasValue(15);
        subscriber.dispose();
    }

    @Test
    void onlyElementsThatAreStillBufferedCountTowardsTheLimit() throws Exception {
        Work work = app.start(Work.class);
        ContextView inside = insideAHolder(work);
        Sinks.Many<Integer> source = Sinks.many().multicast().directBestEffort();
        Paced subscriber = work.flux(1, source.asFlux()).contextWrite(inside).subscribeWith(new Paced());
        CompletableFuture<Integer> waiter =
                work.mono(1, () -> Mono.just(1)).contextWrite(inside).toFuture();

        for (int i = 0; i < 1_000_010; i++) {
            source.tryEmitNext(1);
            subscriber.request(1);
        }
        assertThat(subscriber.received).hasValue(1_000_010);
        for (int i = 0; i <= 1_000_000; i++) {
            source.tryEmitNext(1);
        }

        assertThat(waiter).succeedsWithin(LONG);
        subscriber.requestUnbounded();
        assertThat(subscriber.failure.getNow(null)).hasMessageContaining("ahead of its subscriber");
    }

    @Test
    void aNestedFluxRunsAheadForACallThatWaitedBeforeItsTurnBegan() throws Exception {
        Work work = app.start(Work.class);
        ContextView inside = insideAHolder(work);
        Disposable first = work.mono(1, Mono::never).contextWrite(inside).subscribe();
        Paced second = work.flux(1, Flux.range(0, 5)).contextWrite(inside).subscribeWith(new Paced());
        CompletableFuture<Integer> third =
                work.mono(1, () -> Mono.just(1)).contextWrite(inside).toFuture();

        first.dispose();

        assertThat(third).succeedsWithin(LONG);
        second.dispose();
    }

    @Test
    void nestedStreamsThatAreZippedOnTwoThreadsBothEnd() {
        Work work = app.start(Work.class);
        Flux<Integer> stream = work.flux(1, Flux.range(0, 10)).subscribeOn(Schedulers.boundedElastic());

        assertThat(work.flux(1, stream.zipWith(stream, 1).map(pair -> 1))
                        .repeat(299)
                        .count()
                        .block(LONG))
                .isEqualTo(3000);
    }

    @Test
    void reportsHowLongACallWaitedForItsTurn() {
        SimpleMeterRegistry meters = new SimpleMeterRegistry();
        app.usePrimary(new InMemoryKeyLockManager(
                KeyLockSettings.builder().listener(new KeyLockMetrics(meters)).build()));
        Work work = app.start(Work.class);

        assertThatThrownBy(() -> work.flux(1, Flux.merge(work.shared(), work.impatient()))
                        .blockLast(LONG))
                .isInstanceOf(KeyLockTimeoutException.class);

        assertThat(meters.get("keylock.wait").timer().totalTime(TimeUnit.MILLISECONDS))
                .isGreaterThan(10);
    }

    /** Asks for nothing until it is told to. */
    private static final class Paced extends BaseSubscriber<Integer> {
        final AtomicInteger received = new AtomicInteger();
        final CompletableFuture<Throwable> failure = new CompletableFuture<>();

        @Override
        protected void hookOnSubscribe(Subscription subscription) {}

        @Override
        protected void hookOnNext(Integer element) {
            received.incrementAndGet();
        }

        @Override
        protected void hookOnError(Throwable thrown) {
            failure.complete(thrown);
        }
    }

    /** How many of ten elements it has demand for. */
    private static long taken(Sinks.Many<Integer> source) {
        return IntStream.range(0, 10)
                .filter(i -> source.tryEmitNext(i).isSuccess())
                .count();
    }

    /** The holder keeps key 1 until the test ends. */
    private ContextView insideAHolder(Work work) {
        CompletableFuture<ContextView> inside = new CompletableFuture<>();
        holders.add(work.flux(1, Flux.deferContextual(context -> {
                    inside.complete(context);
                    return Flux.never();
                }))
                .subscribe());
        return inside.join();
    }

    @Test
    void skipsOnlyItsOwnBusyKey() throws Exception {
        Work work = app.start(Work.class);
        assertThatThrownBy(() -> work.skipping(Mono.error(new KeyLockTimeoutException("inner")))
                        .block(LONG))
                .hasMessage("inner");
        assertThat(work.skippingFuture().get()).contains("ran");

        app.holdElsewhere("k:1");

        assertThat(work.skipping(Mono.just("ran")).block(LONG)).isNull();
        assertThat(work.skippingFuture().get()).isEmpty();
    }

    @Test
    void readersAndPermitsShareAKey() {
        Work work = app.start(Work.class);
        Disposable all = Flux.merge(work.shared(), work.shared(), work.permits(), work.permits())
                .subscribe();

        assertThat(held()).containsExactlyInAnyOrder("k:1", "k:1", "k:2", "k:2");
        assertThatThrownBy(() -> work.permits().block(LONG)).isInstanceOf(KeyLockTimeoutException.class);
        all.dispose();
    }

    @Test
    void aCancelledFutureKeepsItsKeyUntilItsWorkEnds() {
        CompletableFuture<String> body = new CompletableFuture<>();
        app.start(Work.class).stage(1, () -> body).toCompletableFuture().cancel(true);

        assertThat(held()).containsExactly("k:1");
        body.complete("done");
        assertThat(held()).isEmpty();
    }

    @Test
    void manyWaitersNeedFewThreadsAndNoDeepStack() throws Exception {
        Work work = app.start(Work.class);
        Sinks.Empty<Integer> gate = Sinks.empty();
        int[] counts = new int[100];
        List<CompletableFuture<Integer>> calls = new ArrayList<>();
        for (int id = 0; id < 100; id++) {
            calls.add(work.mono(id, gate::asMono).toFuture());
        }
        int threads = Thread.activeCount();
        for (int i = 0; i < 100_000; i++) {
            int id = i % 100;
            calls.add(
                    i / 100 % 10 == 0
                            ? work.mono(id, () -> Mono.just(++counts[id])).toFuture()
                            : work.stage(id, () -> CompletableFuture.completedFuture(++counts[id]))
                                    .toCompletableFuture());
        }
        assertThat(app.locks.heldKeys().stream().mapToInt(HeldKey::waiters).sum())
                .isEqualTo(100_000);
        assertThat(Thread.activeCount())
                .isLessThan(threads + Runtime.getRuntime().availableProcessors() + 8);

        gate.tryEmitEmpty().orThrow();

        CompletableFuture.allOf(calls.toArray(CompletableFuture[]::new)).get(60, TimeUnit.SECONDS);
        assertThat(counts).containsOnly(1_000);
    }

    @Test
    void aLongQueueOfFinishedFuturesOnOneKeyDoesNotOverflowTheStack() throws Exception {
        Work work = app.start(Work.class);
        app.holdElsewhere("k:1");
        CompletableFuture<?>[] calls = new CompletableFuture<?>[20_000];
        for (int i = 0; i < calls.length; i++) {
            calls[i] = work.stage(1, () -> CompletableFuture.completedFuture(1)).toCompletableFuture();
        }
        app.releaseElsewhere();

        assertThat(CompletableFuture.allOf(calls)).succeedsWithin(LONG);
    }

    @Test
    void aHoldThatStartsOnAnotherThreadIsMeasuredAndKeepsItsParent() throws Exception {
        SimpleMeterRegistry meters = new SimpleMeterRegistry();
        ObservationRegistry observations = ObservationRegistry.create();
        List<Observation.Context> seen = new CopyOnWriteArrayList<>();
        observations.observationConfig().observationHandler(seen::add);
        app.usePrimary(new InMemoryKeyLockManager(KeyLockSettings.builder()
                .listener(new KeyLockMetrics(meters))
                .listener(new KeyLockObservations(observations))
                .build()));
        Work work = app.start(Work.class);
        Disposable holder = work.flux(1, Flux.never()).subscribe();
        seen.clear();
        Observation request = Observation.start("request", observations);
        CompletableFuture<Integer> waiter;
        try (var unused = request.openScope()) {
            waiter = work.mono(1, () -> Mono.just(1)).toFuture();
        }

        holder.dispose();

        assertThat(waiter).succeedsWithin(LONG);
        assertThat(seen.subList(1, seen.size()))
                .hasSize(2)
                .allMatch(each -> request.equals(each.getParentObservation()));
        assertThat(meters.get("keylock.hold").timer().count()).isEqualTo(2);
    }

    @EnableTransactionManagement
    static class Jdbc {
        @Bean
        DataSourceTransactionManager transactions() {
            return new DataSourceTransactionManager(new DriverManagerDataSource("jdbc:h2:mem:"));
        }
    }

    static class JdbcMono {
        @KeyLocked(type = "k")
        @Transactional
        public Mono<String> run() {
            return Mono.empty();
        }
    }

    static class JdbcFuture {
        @KeyLocked(type = "k")
        @Transactional
        public CompletableFuture<String> run() {
            return new CompletableFuture<>();
        }
    }

    static class BlockingCaller {
        @KeyLocked(type = "k")
        public void start() {
            later().subscribe();
        }

        @KeyLocked(type = "k")
        public Mono<String> later() {
            return Mono.empty();
        }
    }

    @Test
    void refusesAMonoInAJdbcTransaction() {
        assertThat(app.refusalOf(Jdbc.class, JdbcMono.class))
                .hasMessageContaining("transaction would end before the work");
    }

    @Test
    void refusesAFutureInAJdbcTransaction() {
        assertThat(app.refusalOf(Jdbc.class, JdbcFuture.class))
                .hasMessageContaining("transaction would end before the work");
    }

    @Test
    void refusesAManagerWithNoSuchCalls() {
        app.useManagerWithoutSpecs();

        assertThat(app.refusalOf(JdbcMono.class)).hasMessageContaining("which its manager refuses");
    }

    @Test
    void refusesASelfCallWhoseWorkOutlivesTheCallersKey() {
        assertThat(app.refusalOf(BlockingCaller.class)).hasMessageContaining("later()");
    }

    private List<String> held() {
        return app.locks.heldKeys().stream().map(HeldKey::key).toList();
    }
}
