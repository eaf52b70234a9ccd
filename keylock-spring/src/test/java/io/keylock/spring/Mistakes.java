package io.keylock.spring;

import java.io.IOException;
import java.io.InputStream;
import java.io.Reader;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.nio.channels.ReadableByteChannel;
import java.util.Enumeration;
import java.util.List;
import java.util.Optional;
import java.util.Scanner;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.SubmissionPublisher;
import java.util.stream.Stream;
import kotlin.coroutines.Continuation;
import org.springframework.cache.annotation.Cacheable;
import org.springframework.cache.annotation.Caching;
import org.springframework.http.HttpEntity;
import org.springframework.http.ResponseEntity;
import org.springframework.scheduling.annotation.Async;
import org.springframework.web.context.request.async.DeferredResult;
import org.springframework.web.context.request.async.WebAsyncTask;
import org.springframework.web.servlet.mvc.method.annotation.ResponseBodyEmitter;
import org.springframework.web.servlet.mvc.method.annotation.SseEmitter;
import org.springframework.web.servlet.mvc.method.annotation.StreamingResponseBody;
import reactor.core.publisher.Mono;

/** Beans with one mistake each, and what the error must say about it. */
final class Mistakes {
    private Mistakes() {}

    @Retention(RetentionPolicy.RUNTIME)
    @interface Says {
        String[] value();
    }

    @Retention(RetentionPolicy.RUNTIME)
    @KeyLocked(type = "composed")
    @interface Composed {}

    @Says({"is private", "Make it public"})
    static class PrivateMethod {
        @KeyLocked(type = "t")
        @SuppressWarnings("UnusedMethod")
        private void work() {}
    }

    @Says({"is static", "instance method"})
    static class StaticMethod {
        @KeyLocked(type = "t")
        public static void work() {}
    }

    @Says({"is final", "Remove final"})
    static class FinalMethod {
        @KeyLocked(type = "t")
        public final void work() {}
    }

    @Says({"syntax error", "#id +"})
    static class SyntaxError {
        @KeyLocked(type = "t", key = "#id +")
        public void work(String id) {}
    }

    @Says({"syntax error", "no #{ } around it"})
    static class Template {
        @KeyLocked(type = "t", key = "#{id}")
        public void work(String id) {}
    }

    @Says({"syntax error", "such as #id"})
    static class BlankKey {
        @KeyLocked(type = "t", key = " ")
        public void work() {}
    }

    @Says({"#idd", "#tenant, #id,", "-parameters", "#p0"})
    static class UnknownVariable {
        @KeyLocked(type = "t", key = "{#tenant, #idd}")
        public void work(String tenant, String id) {}
    }

    @Says({"unknown variable #p1", "#p0"})
    static class PositionOutOfRange {
        @KeyLocked(type = "t", keys = "#p1")
        public void work(String id) {}
    }

    @Says({"unknown name order", "Write #order"})
    static class ForgottenHash {
        @KeyLocked(type = "t", key = "order.id")
        public void work(Object order) {}
    }

    @Says({"unknown bean @nobody"})
    static class UnknownBean {
        @KeyLocked(type = "t", key = "@nobody.id()")
        public void work() {}
    }

    @Says({"unknown type T(Nothing)", "package"})
    static class UnknownType {
        @KeyLocked(type = "t", key = "T(Nothing).id()")
        public void work() {}
    }

    @Says({"unknown function #hash"})
    static class UnknownFunction {
        @KeyLocked(type = "t", key = "#hash(#id)")
        public void work(String id) {}
    }

    @Says({"an assignment", "=="})
    static class Assignment {
        @KeyLocked(type = "t", key = "#id = 1")
        public void work(String id) {}
    }

    @Says({"not a key type", "A-Z"})
    static class BadType {
        @KeyLocked(type = "order:")
        public void work() {}
    }

    @Says({"not a key type"})
    static class EmptyType {
        @KeyLocked(type = "")
        public void work() {}
    }

    @Says({"${no.such}", "Set the property"})
    static class UnknownPlaceholder {
        @KeyLocked(type = "t", timeout = "${no.such}")
        public void work() {}
    }

    @Says({"both key and keys", "Keep key"})
    static class KeyAndKeys {
        @KeyLocked(type = "t", key = "#id", keys = "#id")
        public void work(String id) {}
    }

    @Says({"maxAttempts = 0", "Give 1"})
    static class NoAttempts {
        @KeyLocked(type = "t", maxAttempts = 0)
        public void work() {}
    }

    @Says({"redis", "[locks]"})
    static class UnknownManager {
        @KeyLocked(type = "t", manager = "redis")
        public void work() {}
    }

    @Says({"returns a CompletableFuture", "asks for retry"})
    static class FutureResult {
        @KeyLocked(type = "t", maxAttempts = 2)
        public CompletableFuture<String> work() {
            return new CompletableFuture<>();
        }
    }

    @Says({"returns a CompletionStage", "oncePer"})
    static class StageResult {
        @KeyLocked(type = "t", oncePer = "5m")
        public CompletionStage<String> work() {
            return new CompletableFuture<>();
        }
    }

    @Says({"returns a Mono in a Mono", "before the work does"})
    static class ReactiveResult {
        @KeyLocked(type = "t")
        public Mono<Mono<String>> work() {
            return Mono.empty();
        }
    }

    @Says({"returns a Mono", "@Async"})
    static class ReactiveResultOnAnExecutor {
        @Async
        @KeyLocked(type = "t")
        public Mono<String> work() {
            return Mono.empty();
        }
    }

    @Says({"returns a SubmissionPublisher"})
    static class PublisherResult {
        @KeyLocked(type = "t")
        public SubmissionPublisher<String> work() {
            return new SubmissionPublisher<>();
        }
    }

    @Says({"returns a Stream in a Mono", "List"})
    static class LazyInMono {
        @KeyLocked(type = "t")
        public Mono<Stream<String>> work() {
            return Mono.empty();
        }
    }

    @Says({"returns a Scanner,", "List"})
    static class OpenCursor {
        @KeyLocked(type = "t")
        public Scanner work() {
            return null;
        }
    }

    @Says({"returns a Callable,"})
    static class CallableResult {
        @KeyLocked(type = "t")
        public Callable<String> work() {
            return null;
        }
    }

    @Says({"returns a StreamingResponseBody,"})
    static class StreamedResult {
        @KeyLocked(type = "t")
        public StreamingResponseBody work() {
            return null;
        }
    }

    @Says({"returns a SseEmitter,"})
    static class EmitterResult {
        @KeyLocked(type = "t")
        public SseEmitter work() {
            return null;
        }
    }

    @Says({"returns a DeferredResult,"})
    static class Deferred {
        @KeyLocked(type = "t")
        public DeferredResult<String> work() {
            return null;
        }
    }

    @Says({"returns a WebAsyncTask,"})
    static class TaskResult {
        @KeyLocked(type = "t")
        public WebAsyncTask<String> work() {
            return null;
        }
    }

    @Says({"returns a StreamingResponseBody in a ResponseEntity"})
    static class StreamInEntity {
        @KeyLocked(type = "t")
        public ResponseEntity<StreamingResponseBody> work() {
            return null;
        }
    }

    @Says({"returns a ResponseBodyEmitter in a HttpEntity"})
    static class EmitterInEntity {
        @KeyLocked(type = "t")
        public HttpEntity<? extends ResponseBodyEmitter> work() {
            return null;
        }
    }

    @Says({"returns a CompletableFuture in a List"})
    static class FuturesInList {
        @KeyLocked(type = "t")
        public List<CompletableFuture<String>> work() {
            return List.of();
        }
    }

    @Says({"returns a Callable in a CompletableFuture"})
    static class CallableInAsyncFuture {
        @Async
        @KeyLocked(type = "t")
        public CompletableFuture<Callable<String>> work() {
            return new CompletableFuture<>();
        }
    }

    @Says({"asks for retry", "the InputStream in its parameter 2"})
    static class RetriedStream {
        @KeyLocked(type = "t", maxAttempts = 2)
        public void work(String id, InputStream input) {}
    }

    @Says({"asks for retry", "the Reader in its parameter 2"})
    static class RetriedReader {
        @KeyLocked(type = "t", repeatable = true)
        public void work(String id, Reader input) {}
    }

    @Says({"asks for retry", "the Stream in its parameter 2"})
    static class RetriedRows {
        @KeyLocked(type = "t", retryFor = IOException.class)
        public void work(String id, Stream<String> input) {}
    }

    @Says({"asks for retry", "the Scanner in its parameter 2"})
    static class RetriedScanner {
        @KeyLocked(type = "t", maxAttempts = 3)
        public void work(String id, Scanner input) {}
    }

    @Says({"asks for retry", "the Enumeration in its parameter 2"})
    static class RetriedEnumeration {
        @KeyLocked(type = "t", maxAttempts = 3)
        public void work(String id, Enumeration<String> input) {}
    }

    @Says({"asks for retry", "the ReadableByteChannel in its parameter 2"})
    static class RetriedChannels {
        @KeyLocked(type = "t", maxAttempts = 3)
        public void work(String id, List<ReadableByteChannel> input) {}
    }

    @Says({"suspend function", "blocking function"})
    static class SuspendFunction {
        @KeyLocked(type = "t")
        public Object work(Continuation<String> continuation) {
            return continuation;
        }
    }

    @Says({"no int to return", "Optional"})
    static class SkipWithValue {
        @KeyLocked(type = "t", onBusy = OnBusy.SKIP)
        public int work() {
            return 1;
        }
    }

    @Says({"SKIP and @Cacheable", "FAIL"})
    static class SkipWithCache {
        @Cacheable("c")
        @KeyLocked(type = "t", onBusy = OnBusy.SKIP)
        public Optional<String> work() {
            return Optional.empty();
        }
    }

    @Says({"SKIP and @Cacheable"})
    static class SkipWithCaching {
        @Caching(cacheable = @Cacheable("c"))
        @KeyLocked(type = "t", onBusy = OnBusy.SKIP)
        public Optional<String> work() {
            return Optional.empty();
        }
    }

    @Says({"annotated 2 times", "Keep one"})
    static class Twice {
        @Composed
        @KeyLocked(type = "t")
        public void work() {}
    }
}
