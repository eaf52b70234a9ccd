package io.keylock.spring.method;

import static java.util.Objects.requireNonNull;

import io.keylock.KeyLockManager;
import io.keylock.KeyLockSetupException;
import io.keylock.KeyLockTimeoutException;
import io.keylock.LockSpec;
import io.keylock.spring.reactive.LockedCoroutines;
import io.keylock.spring.reactive.LockedPublishers;
import io.keylock.spring.weaving.MethodBody;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.ProxyMethodInvocation;
import org.springframework.transaction.TransactionDefinition;
import org.springframework.transaction.annotation.AnnotationTransactionAttributeSource;
import org.springframework.transaction.interceptor.TransactionAttribute;

/** How a method whose work ends after it has returned holds its keys: they belong to the call, and not to a thread. */
final class AsyncRules {
    private final Declaration declaration;
    private final Class<?> result;
    private final boolean coroutine;
    private final boolean suspends;

    AsyncRules(Declaration declaration, Class<?> result, boolean coroutine, RetryRules retries) {
        this.coroutine = coroutine;
        this.suspends = KotlinRules.suspends(declaration);
        this.declaration = declaration;
        this.result = result;
        if (!declaration.attributes().oncePer().isEmpty()) {
            throw refused(
                    "has oncePer, which only a blocking method can have",
                    "Put oncePer on a blocking method that waits for this work.");
        }
        if (retries.repeatsBody()) {
            throw refused(
                    "asks for retry, which only a blocking method can have",
                    "Remove maxAttempts, retryFor and repeatable, and retry in the caller, as with retryWhen.");
        }
    }

    /** Proceeds, for a publisher's innermost advice. */
    @Nullable
    Object insideTransaction(ProxyMethodInvocation rest) throws Throwable {
        return coroutine
                ? LockedCoroutines.insideTransaction(suspends, rest)
                : LockedPublishers.joiningTransaction(rest.proceed());
    }

    boolean isPublisher() {
        return !CompletionStage.class.isAssignableFrom(result);
    }

    @SuppressWarnings("FutureReturnValueIgnored")
    void requireOf(KeyLockManager locks, Managers managers) {
        TransactionAttribute declared = new AnnotationTransactionAttributeSource(false)
                .getTransactionAttribute(declaration.method(), declaration.beanClass());
        if (declared != null
                && declared.getPropagationBehavior() != TransactionDefinition.PROPAGATION_NOT_SUPPORTED
                && declared.getPropagationBehavior() != TransactionDefinition.PROPAGATION_NEVER
                && (!isPublisher() || managers.bindsToThread(declared.getQualifier(), declaration.beanClass()))) {
            throw refused(
                    "is @Transactional on a thread, so its transaction would end before the work does",
                    "Return a Mono or Flux and use a ReactiveTransactionManager, or lock a blocking method, which may be @Async.");
        }
        try {
            // With no keys, it asks nothing of a server.
            locks.callAsync(LockSpec.ofAll(List.of()), lock -> CompletableFuture.completedFuture(true));
        } catch (KeyLockSetupException e) {
            throw declaration.refused(kind() + ", which its manager refuses", String.valueOf(e.getMessage()), e);
        }
    }

    @SuppressWarnings("FutureReturnValueIgnored")
    Object call(KeyLockManager locks, LockSpec spec, boolean skips, @Nullable Object skipped, MethodBody body) {
        if (coroutine) {
            return LockedCoroutines.around(suspends, locks, spec, skips, skipped, body);
        }
        if (isPublisher()) {
            return LockedPublishers.around(result, locks, spec, skips, body);
        }
        AtomicBoolean started = new AtomicBoolean();
        CompletableFuture<Object> call = locks.callAsync(spec, lock -> {
            started.set(true);
            return stageOf(body);
        });
        if (!skips) {
            return call;
        }
        CompletableFuture<@Nullable Object> answer = new CompletableFuture<>();
        call.whenComplete((value, failure) -> {
            if (failure == null) {
                answer.complete(value);
            } else if (failure instanceof KeyLockTimeoutException && !started.get()) {
                answer.complete(skipped);
            } else {
                answer.completeExceptionally(failure);
            }
        });
        answer.whenComplete((value, failure) -> call.cancel(false));
        return answer;
    }

    @SuppressWarnings("unchecked")
    private static CompletionStage<Object> stageOf(MethodBody body) {
        try {
            return (CompletionStage<Object>)
                    requireNonNull(body.run(), "A @KeyLocked method returned null in place of a stage");
        } catch (Throwable failure) {
            return CompletableFuture.failedFuture(failure);
        }
    }

    private KeyLockSetupException refused(String problem, String action) {
        return declaration.refused(kind() + " and " + problem, action);
    }

    private String kind() {
        return suspends ? "is a suspend function" : "returns a " + result.getSimpleName();
    }
}
