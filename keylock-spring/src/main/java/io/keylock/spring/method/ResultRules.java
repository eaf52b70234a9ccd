package io.keylock.spring.method;

import io.keylock.spring.OnBusy;
import java.lang.annotation.Annotation;
import java.util.Arrays;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.OptionalInt;
import java.util.OptionalLong;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Future;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.cache.annotation.Cacheable;
import org.springframework.cache.annotation.Caching;
import org.springframework.core.ReactiveAdapterRegistry;
import org.springframework.core.ResolvableType;
import org.springframework.core.annotation.AnnotatedElementUtils;
import org.springframework.scheduling.annotation.Async;
import org.springframework.util.ClassUtils;

/** What a locked method may return: a finished result, or work whose end can be seen. */
public final class ResultRules {
    /** By name, as most of them are not on the class path. */
    private static final Set<String> UNFINISHED = Set.of(
            "java.util.concurrent.Callable",
            "java.util.concurrent.Future",
            "java.util.concurrent.CompletionStage",
            "java.util.concurrent.Flow$Publisher",
            "org.reactivestreams.Publisher",
            "kotlinx.coroutines.Job",
            "kotlinx.coroutines.flow.Flow",
            "org.springframework.web.context.request.async.DeferredResult",
            "org.springframework.web.context.request.async.WebAsyncTask",
            "org.springframework.web.servlet.mvc.method.annotation.ResponseBodyEmitter",
            "org.springframework.web.servlet.mvc.method.annotation.StreamingResponseBody",
            "org.springframework.web.servlet.function.AsyncServerResponse",
            "org.springframework.web.servlet.function.SseServerResponse",
            "org.springframework.web.servlet.function.StreamingServerResponse",
            "jakarta.ws.rs.core.StreamingOutput");

    /** Declared types for which a lock is held until the work has ended. */
    private static final Set<String> AWAITED = Set.of(
            "java.util.concurrent.CompletionStage",
            "java.util.concurrent.CompletableFuture",
            "reactor.core.publisher.Mono",
            "reactor.core.publisher.Flux");

    /** Work itself, waiting to be called. A class that merely implements one may well be a finished result. */
    private static final Set<String> DEFERRED = Set.of(
            "java.lang.Runnable",
            "java.util.function.Supplier",
            "java.util.function.BooleanSupplier",
            "java.util.function.IntSupplier",
            "java.util.function.LongSupplier",
            "java.util.function.DoubleSupplier",
            "org.springframework.util.function.ThrowingSupplier",
            "kotlin.jvm.functions.Function0");

    /** Declared types that finished and unfinished results share. */
    private static final Set<String> EITHER =
            Set.of("java.lang.Object", "org.springframework.web.servlet.function.ServerResponse");

    private static final ClassValue<Boolean> IS_UNFINISHED = new ClassValue<>() {
        @Override
        protected Boolean computeValue(Class<?> type) {
            return DEFERRED.contains(type.getName())
                    || LazySequences.isLazy(type)
                    || ((type.isSynthetic() || type.isAnonymousClass())
                            && Arrays.stream(type.getInterfaces())
                                    .map(Class::getName)
                                    .anyMatch(DEFERRED::contains))
                    || Hierarchy.of(type).stream().map(Class::getName).anyMatch(UNFINISHED::contains)
                    || ReactiveAdapterRegistry.getSharedInstance().getAdapter(type) != null;
        }
    };

    private static final String REMEDY = "Lock a method that has finished its work when it returns, and call it from"
            + " the work that comes later. An @Async method may return a completed future."
            + " Any other @KeyLocked method may be declared to return a CompletionStage, CompletableFuture, Mono or Flux.";

    private static final Map<Class<?>, Object> EMPTY = Map.of(
            Optional.class, Optional.empty(),
            OptionalInt.class, OptionalInt.empty(),
            OptionalLong.class, OptionalLong.empty(),
            OptionalDouble.class, OptionalDouble.empty());

    private final Declaration declaration;
    private final Class<?> declared;
    private final boolean dependsOnValue;
    private final boolean coroutine;
    private final @Nullable Class<?> awaited;

    /** Throws {@link io.keylock.KeyLockSetupException} if the declared result is one whose work comes later. */
    public ResultRules(Declaration declaration) {
        this.coroutine = KotlinRules.isLockedCoroutine(declaration);
        Class<?> result = resultOf(declaration);
        boolean onExecutor = annotations(declaration, Async.class).findAny().isPresent();
        boolean asyncFuture = onExecutor && Future.class.isAssignableFrom(result);
        boolean endsLater = declaration.isLock() && !onExecutor && AWAITED.contains(result.getName());
        this.awaited = coroutine || endsLater ? result : null;
        boolean givesItsType = awaited == null || KotlinRules.suspends(declaration);
        Set<Class<?>> contents = Contents.of(
                givesItsType ? typeOf(declaration) : typeOf(declaration).getGeneric(0));
        boolean replaceable = awaited == null && LazySequences.canReplace(result);
        for (Class<?> type : contents) {
            if (IS_UNFINISHED.get(type) && !((asyncFuture || replaceable) && type == result)) {
                throw declaration.refused(
                        "returns a " + type.getSimpleName()
                                + (type == result && awaited == null ? "" : " in a " + result.getSimpleName())
                                + ", so its " + declaration.guard() + " would end before the work does",
                        remedyFor(type));
            }
        }
        this.declaration = declaration;
        this.declared = result;
        this.dependsOnValue = awaited == null
                && (asyncFuture
                        || replaceable
                        || contents.stream().map(Class::getName).anyMatch(EITHER::contains));
    }

    /** The declared type, if the keys are held until its work has ended. */
    @Nullable
    Class<?> awaited() {
        return awaited;
    }

    boolean isCoroutine() {
        return coroutine;
    }

    /** Whether the declared type leaves it to {@link #requireFinished}. */
    public boolean dependsOnValue() {
        return dependsOnValue;
    }

    /** Returns the result, a lazy sequence read to its end, or throws {@link IllegalStateException} if work is still to come. */
    @Nullable
    public Object requireFinished(@Nullable Object result) throws Throwable {
        Object finished = dependsOnValue && result != null ? LazySequences.finish(result, declared, declaration) : null;
        if (finished != null) {
            return finished;
        }
        Object value = dependsOnValue ? Contents.unwrap(result) : null;
        if (value != null && IS_UNFINISHED.get(value.getClass()) && !isDone(value)) {
            // A lambda's own name says nothing.
            Class<?> type = value.getClass();
            Class<?> named = type.isSynthetic() && type.getInterfaces().length > 0 ? type.getInterfaces()[0] : type;
            throw new IllegalStateException(
                    declaration.subject() + " returned an unfinished " + ClassUtils.getShortName(named) + ", so its "
                            + declaration.guard() + " would end before the work does. " + remedyFor(type));
        }
        return result;
    }

    private static String remedyFor(Class<?> type) {
        return LazySequences.isLazy(type) ? "Collect its elements in the method, and return them as a List." : REMEDY;
    }

    /** A minimal stage is a {@code CompletableFuture} that refuses {@code isDone}. */
    private static boolean isDone(Object value) {
        Object asked = value instanceof CompletableFuture<?> stage ? stage.toCompletableFuture() : value;
        return asked instanceof Future<?> future && future.isDone();
    }

    /** What a call returns when {@link OnBusy#SKIP} leaves its body out. */
    @Nullable
    Object skippedResult() {
        // A publisher is empty, as if it returned nothing.
        Class<?> result = awaited == null || KotlinRules.suspends(declaration)
                ? resultOf(declaration)
                : CompletionStage.class.isAssignableFrom(awaited)
                        ? typeOf(declaration).getGeneric(0).toClass()
                        : void.class;
        String has = declaration.attributes().oncePer().isEmpty() ? "has onBusy = SKIP" : "has oncePer";
        String instead = declaration.attributes().oncePer().isEmpty() ? "onBusy = FAIL" : "a lock without oncePer";
        if (result != void.class
                && result != Void.class
                && !EMPTY.containsKey(result)
                && !((awaited == null || coroutine) && KotlinRules.mayGiveNothing(declaration))) {
            throw declaration.refused(
                    has + ", but a skipped call has no " + result.getSimpleName() + " to return",
                    "Return void, an Optional or a nullable Kotlin type, or use " + instead
                            + " and catch KeyLockTimeoutException.");
        }
        if (annotations(declaration, Cacheable.class).findAny().isPresent()
                || annotations(declaration, Caching.class).anyMatch(caching -> caching.cacheable().length > 0)) {
            throw declaration.refused(
                    has + " and @Cacheable, so a busy key would pass for a value that does not exist",
                    "Use " + instead + ", or do not cache this method.");
        }
        return EMPTY.get(result);
    }

    private static Class<?> resultOf(Declaration declaration) {
        return typeOf(declaration).resolve(declaration.method().getReturnType());
    }

    private static ResolvableType typeOf(Declaration declaration) {
        return ResolvableType.forMethodReturnType(declaration.method(), declaration.beanClass());
    }

    private static <A extends Annotation> Stream<A> annotations(Declaration declaration, Class<A> type) {
        return Stream.of(declaration.method(), declaration.annotated(), declaration.beanClass())
                .flatMap(element -> AnnotatedElementUtils.findAllMergedAnnotations(element, type).stream());
    }
}
