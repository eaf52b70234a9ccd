package io.keylock.spring;

import java.lang.annotation.Annotation;
import java.util.Arrays;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.OptionalInt;
import java.util.OptionalLong;
import java.util.Set;
import java.util.concurrent.Future;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.cache.annotation.Cacheable;
import org.springframework.cache.annotation.Caching;
import org.springframework.core.ReactiveAdapterRegistry;
import org.springframework.core.ResolvableType;
import org.springframework.core.annotation.AnnotatedElementUtils;
import org.springframework.scheduling.annotation.Async;

/** What a locked method may return. */
final class ResultRules {
    /** By name, as most of them are not on the class path. */
    private static final Set<String> UNFINISHED = Set.of(
            "java.util.concurrent.Future",
            "java.util.concurrent.CompletionStage",
            "java.util.concurrent.Flow$Publisher",
            "org.reactivestreams.Publisher",
            "kotlinx.coroutines.Job",
            "kotlinx.coroutines.flow.Flow",
            "org.springframework.web.context.request.async.DeferredResult",
            "org.springframework.web.context.request.async.WebAsyncTask");

    private static final Map<Class<?>, Object> EMPTY = Map.of(
            Optional.class, Optional.empty(),
            OptionalInt.class, OptionalInt.empty(),
            OptionalLong.class, OptionalLong.empty(),
            OptionalDouble.class, OptionalDouble.empty());

    private ResultRules() {}

    /** A lock belongs to a thread and ends with the call, so the work must too. */
    static void requireFinishedOnReturn(Declaration declaration) {
        if (Arrays.stream(declaration.method().getParameterTypes())
                .anyMatch(type -> type.getName().equals("kotlin.coroutines.Continuation"))) {
            throw declaration.refused(
                    "is a suspend function, so its lock would end at the first suspension",
                    "Lock a blocking function, and call that with withContext(Dispatchers.IO).");
        }
        Class<?> result = resultOf(declaration);
        if (Future.class.isAssignableFrom(result)
                && annotations(declaration, Async.class).findAny().isPresent()) {
            return;
        }
        if (isUnfinished(result) || ReactiveAdapterRegistry.getSharedInstance().getAdapter(result) != null) {
            throw declaration.refused(
                    "returns a " + result.getSimpleName() + ", so its lock would end before the work does",
                    "Lock a method that has finished its work when it returns. An @Async method may return a"
                            + " completed future.");
        }
    }

    /** What a call returns when {@link OnBusy#SKIP} leaves its body out. */
    static @Nullable Object skippedResult(Declaration declaration) {
        Class<?> result = resultOf(declaration);
        if (result != void.class && result != Void.class && !EMPTY.containsKey(result)) {
            throw declaration.refused(
                    "has onBusy = SKIP, but a skipped call has no " + result.getSimpleName() + " to return",
                    "Return void or an Optional, or use onBusy = FAIL and catch KeyLockTimeoutException.");
        }
        if (annotations(declaration, Cacheable.class).findAny().isPresent()
                || annotations(declaration, Caching.class).anyMatch(caching -> caching.cacheable().length > 0)) {
            throw declaration.refused(
                    "has onBusy = SKIP and @Cacheable, so a busy key would pass for a value that does not exist",
                    "Use onBusy = FAIL, or do not cache this method.");
        }
        return EMPTY.get(result);
    }

    private static Class<?> resultOf(Declaration declaration) {
        return ResolvableType.forMethodReturnType(declaration.method(), declaration.beanClass())
                .resolve(declaration.method().getReturnType());
    }

    private static boolean isUnfinished(@Nullable Class<?> type) {
        return type != null
                && (UNFINISHED.contains(type.getName())
                        || isUnfinished(type.getSuperclass())
                        || Arrays.stream(type.getInterfaces()).anyMatch(ResultRules::isUnfinished));
    }

    private static <A extends Annotation> Stream<A> annotations(Declaration declaration, Class<A> type) {
        return Stream.of(declaration.method(), declaration.annotated(), declaration.beanClass())
                .flatMap(element -> AnnotatedElementUtils.findAllMergedAnnotations(element, type).stream());
    }
}
