package io.keylock.spring;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.NoSuchElementException;
import java.util.Optional;
import java.util.Spliterator;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.springframework.data.util.Streamable;
import org.springframework.http.ResponseEntity;
import org.springframework.scheduling.annotation.Async;
import org.springframework.scheduling.annotation.EnableAsync;
import org.springframework.web.context.request.async.DeferredResult;
import org.springframework.web.servlet.mvc.method.annotation.SseEmitter;
import org.springframework.web.servlet.mvc.method.annotation.StreamingResponseBody;
import reactor.core.publisher.Mono;

/** Results that only their value shows to be unfinished. {@link Mistakes} has those that the declared type shows. */
class ResultTest {
    @RegisterExtension
    final Application app = new Application();

    @EnableAsync
    static class Answers {
        @KeyLocked(type = "t")
        public Object any(Object result) {
            return result;
        }

        @KeyLocked(type = "t")
        public ResponseEntity<?> entity(Object body) {
            return ResponseEntity.ok(body);
        }

        @KeyLocked(type = "t")
        public ResponseEntity<List<Tree>> trees() {
            return ResponseEntity.ok(List.of());
        }

        @KeyLocked(type = "t")
        public <T> Stream<T> stream(Stream<T> result) {
            return result;
        }

        @KeyLocked(type = "t")
        public <T> Iterable<T> iterable(Iterable<T> result) {
            return result;
        }

        @KeyLocked(type = "t")
        public <T> T same(T result) {
            return result;
        }

        @KeyLocked(type = "t")
        public <T extends Iterator<?>> T sameIterator(T result) {
            return result;
        }

        @Async
        @KeyLocked(type = "t")
        public CompletableFuture<String> async(CompletableFuture<String> result) {
            return result;
        }
    }

    interface Tree extends List<Tree> {}

    static Stream<Object> unfinished() {
        return Stream.of(
                (Callable<String>) () -> "later",
                (StreamingResponseBody) out -> out.write(1),
                new SseEmitter(),
                new DeferredResult<>(),
                new CompletableFuture<>().minimalCompletionStage(),
                Optional.of(new CompletableFuture<>()),
                Mono.just("later"));
    }

    @ParameterizedTest
    @MethodSource("unfinished")
    void refusesAnUnfinishedValue(Object value) {
        Answers answers = app.start(Answers.class);

        assertThatThrownBy(() -> answers.any(value))
                .isInstanceOf(IllegalStateException.class)
                .hasMessageContainingAll("Answers.any(Object) returned an unfinished", "Lock a method")
                .hasMessageNotContaining("Lambda");
        assertThatThrownBy(() -> answers.entity(value)).hasMessageContaining("returned an unfinished");
    }

    @Test
    void runsAndClosesAStreamUnderTheLock() {
        List<String> heldOnClose = new ArrayList<>();
        Stream<List<String>> result = app.start(Answers.class).stream(
                heldAtEachStep().onClose(() -> heldOnClose.addAll(Application.heldByThisThread(app.locks))));

        assertThat(result).containsExactly(List.of("t:"), List.of("t:"));
        assertThat(heldOnClose).containsExactly("t:");
    }

    @Test
    void runsOtherLazySequencesUnderTheLock() {
        Answers answers = app.start(Answers.class);
        List<Object> seen = new ArrayList<>();

        ((Iterator<?>) answers.any(heldAtEachStep().iterator())).forEachRemaining(seen::add);
        ((Spliterator<?>) answers.any(heldAtEachStep().spliterator())).forEachRemaining(seen::add);
        answers.<List<String>>iterable(() -> heldAtEachStep().iterator()).forEach(seen::add);

        assertThat(seen).hasSize(6).containsOnly(List.of("t:"));
        assertThat((IntStream) answers.any(heldAtEachStep().mapToInt(List::size)))
                .containsExactly(1, 1);
    }

    static class Pages implements Iterator<String> {
        @Override
        public boolean hasNext() {
            return false;
        }

        @Override
        public String next() {
            throw new NoSuchElementException();
        }
    }

    public abstract static class Fluent implements Iterable<String> {}

    @Test
    void leavesAResultWhoseTypeAReplacementWouldLose() {
        Answers answers = app.start(Answers.class);
        Streamable<String> lambda = () -> List.of("a").iterator();
        Fluent anonymous = new Fluent() {
            @Override
            public Iterator<String> iterator() {
                return new Pages();
            }
        };
        Pages pages = new Pages();

        for (Object result : List.of(
                lambda, Streamable.of(List.of(1)), anonymous, IntStream.of(1).iterator(), pages)) {
            assertThat(answers.same(result)).isSameAs(result);
        }
        assertThat((Object) answers.sameIterator(pages)).isSameAs(pages);
    }

    @Test
    void leavesACollectionAsItIs() {
        List<String> finished = new ArrayList<>();

        assertThat(app.start(Answers.class).iterable(finished)).isSameAs(finished);
    }

    @Test
    void refusesASequenceThatItCannotRun() {
        Answers answers = app.start(Answers.class);

        assertThatThrownBy(() -> answers.stream(Stream.generate(() -> 1))).hasMessageContainingAll("more than", "List");
        assertThatThrownBy(() -> answers.entity(Stream.of(1))).hasMessageContainingAll("unfinished", "List");
    }

    private Stream<List<String>> heldAtEachStep() {
        return Stream.of(1, 2).map(step -> Application.heldByThisThread(app.locks));
    }

    @Test
    void passesAFinishedValue() throws Exception {
        Answers answers = app.start(Answers.class);
        CompletableFuture<String> done = CompletableFuture.completedFuture("done");

        assertThat(answers.any(null)).isNull();
        assertThat(answers.any(done)).isSameAs(done);
        assertThat(answers.entity("text").getBody()).isEqualTo("text");
        assertThat(answers.entity(null).getBody()).isNull();
        assertThat(answers.trees().getBody()).isEmpty();
        assertThat(answers.async(done).get()).isEqualTo("done");
    }

    @Test
    void failsTheFutureOfAnAsyncMethodThatReturnsAnUnfinishedOne() {
        CompletableFuture<String> result = app.start(Answers.class).async(new CompletableFuture<>());

        assertThatThrownBy(() -> result.get(30, TimeUnit.SECONDS))
                .isInstanceOf(ExecutionException.class)
                .hasMessageContaining("returned an unfinished CompletableFuture");
    }
}
