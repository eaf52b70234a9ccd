package io.keylock.spring.method;

import io.keylock.KeyLock;
import io.keylock.KeyLockManager;
import io.keylock.KeyLockSetupException;
import io.keylock.LockSpec;
import io.keylock.jdbc.DeadlockRetry;
import io.keylock.spi.LockMode;
import io.keylock.spring.KeyLocked;
import io.keylock.spring.OnBusy;
import io.keylock.spring.expression.KeyExpressions;
import io.keylock.spring.weaving.MethodBody;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.ProxyMethodInvocation;
import org.springframework.transaction.support.TransactionSynchronizationManager;

/**
 * What {@link KeyLocked} does around a call: retry, then the lock, then the body. It knows nothing of how the call was
 * intercepted.
 */
public final class LockedMethod implements AnnotatedMethod {

    private final Declaration declaration;
    private final Managers managers;
    private final MethodKeys keys;
    private final ResultRules results;
    private final RetryRules retries;
    private final ReadRules reads;
    private final ModeRules modes;
    private final @Nullable PeriodRules period;
    private final @Nullable AsyncRules async;
    private final boolean skipsWhenBusy;

    /** It blocks for one key, exclusively, and runs its body once. */
    private final boolean isPlain;

    private final @Nullable Object skippedResult;

    /** Null leaves it to the manager. */
    private final @Nullable Duration timeout;

    /** Looked up late: this object is made while beans are, and the manager may depend on one of them. */
    private volatile @Nullable KeyLockManager manager;

    LockedMethod(Declaration declaration, KeyExpressions expressions, Timeouts timeouts, Managers managers) {
        this.results = new ResultRules(declaration);
        this.declaration = declaration;
        this.managers = managers;
        this.keys = new MethodKeys(
                declaration, expressions, () -> manager().settings().maskKeys());
        this.retries = new RetryRules(declaration);
        Class<?> awaited = results.awaited();
        this.async = awaited == null ? null : new AsyncRules(declaration, awaited, results.isCoroutine(), retries);
        this.reads = new ReadRules(declaration, managers);
        this.modes = ModeRules.of(declaration, timeouts);
        this.period = PeriodRules.of(declaration, timeouts, reads);
        this.skipsWhenBusy = period != null || declaration.attributes().onBusy() == OnBusy.SKIP;
        this.skippedResult = skipsWhenBusy ? results.skippedResult() : null;
        Duration given = timeouts.of(declaration);
        this.timeout = given == null && skipsWhenBusy ? Duration.ZERO : given;
        this.isPlain =
                async == null && !skipsWhenBusy && keys.areSingle() && mode().isExclusive() && !retries.repeatsBody();
    }

    @Override
    public void requireReady() {
        manager();
    }

    @Override
    public Declaration declaration() {
        return declaration;
    }

    public MethodKeys keys() {
        return keys;
    }

    public LockMode mode() {
        return modes.mode();
    }

    /** Whether its work may go on after it has returned. */
    public boolean isAsync() {
        return async != null;
    }

    /** Whether one call can run its body twice: in a retry, or for a second subscriber. */
    public boolean mayRunBodyAgain() {
        return async != null || retries.repeatsBody();
    }

    /** Whether {@link #insideTransaction} has anything to do. */
    public boolean watchesResult() {
        return results.dependsOnValue() || (async != null && async.isPublisher());
    }

    /** For the innermost advice, which sees the result inside the method's own transaction. */
    public @Nullable Object insideTransaction(ProxyMethodInvocation rest) throws Throwable {
        return async != null && async.isPublisher()
                ? async.insideTransaction(rest)
                : results.requireFinished(rest.proceed());
    }

    /** Throws {@link KeyLockSetupException} if the context has no manager for this method. */
    public KeyLockManager manager() {
        KeyLockManager found = manager;
        if (found == null) {
            found = managers.of(declaration);
            modes.requireOf(found, declaration);
            if (period != null) {
                found.check(LockSpec.of("any").oncePer(Duration.ofDays(1)));
            }
            if (async != null) {
                async.requireOf(found, managers);
            }
            manager = found;
        }
        return found;
    }

    @SuppressWarnings("NullAway") // On JDK 17 it cannot see, across jars, that the retry's result may be null.
    @Nullable
    public Object call(@Nullable Object target, @Nullable Object[] arguments, MethodBody body) throws Throwable {
        if (isPlain && !ReadRules.mayHaveRead()) {
            return callPlainly(keys.only(target, arguments), arguments, body);
        }
        if (async != null) {
            LockSpec spec = modes.addTo(reads.addTo(specOf(keys.of(target, arguments))));
            return async.call(
                    manager(), timeout == null ? spec : spec.waitAtMost(timeout), skipsWhenBusy, skippedResult, body);
        }
        // The keys are fixed before the first attempt, which may change the arguments.
        Call call = new Call(keys.of(target, arguments), arguments, body);
        if (retries.repeatsBody()) {
            return retries.retry().call(call);
        }
        return TransactionSynchronizationManager.isActualTransactionActive()
                ? retries.retry().call(call)
                : call.runBodyOnce();
    }

    /** As {@link Call#runBodyOnce}, which takes over if the key is refused. */
    private @Nullable Object callPlainly(String key, @Nullable Object[] arguments, MethodBody body) throws Throwable {
        KeyLock lock;
        try {
            KeyLockManager locks = manager();
            lock = locks.acquire(
                    key, timeout != null ? timeout : locks.settings().waitTimeout());
        } catch (Throwable failure) {
            return new Call(List.of(key), arguments, body).retryAfter(failure);
        }
        try (lock) {
            return results.requireFinished(body.run());
        }
    }

    private @Nullable KeyLock acquire(List<String> wanted, boolean admitted) {
        KeyLockManager locks = manager();
        Duration wait = timeout != null ? timeout : locks.settings().waitTimeout();
        if (period != null) {
            return admitted ? period.resume(locks, wanted.get(0)) : period.start(locks, wanted.get(0), wait);
        }
        if (!mode().isExclusive() || ReadRules.mayHaveRead()) {
            LockSpec spec = modes.addTo(reads.addTo(specOf(wanted).waitAtMost(wait)));
            return skipsWhenBusy ? locks.tryAcquire(spec).orElse(null) : locks.acquire(spec);
        }
        if (wanted.size() == 1) {
            String key = wanted.get(0);
            return skipsWhenBusy ? locks.tryAcquire(key, wait).orElse(null) : locks.acquire(key, wait);
        }
        return skipsWhenBusy ? locks.tryAcquireAll(wanted, wait).orElse(null) : locks.acquireAll(wanted, wait);
    }

    private static LockSpec specOf(List<String> wanted) {
        return wanted.size() == 1 ? LockSpec.of(wanted.get(0)) : LockSpec.ofAll(wanted);
    }

    private final class Call implements DeadlockRetry.Work<@Nullable Object, Throwable> {
        private final List<String> wanted;
        private final @Nullable Object[] arguments;
        private final MethodBody body;
        private boolean started;

        /** An attempt has had the key, and so used up the period, if there is one. */
        private boolean admitted;

        /** Of an attempt made before the retry came in, which is shown it as that of its own first. */
        private @Nullable Throwable firstFailure;

        Call(List<String> wanted, @Nullable Object[] arguments, MethodBody body) {
            this.wanted = wanted;
            this.arguments = arguments;
            this.body = body;
        }

        /**
         * Only the wait for the keys can be repeated, so the retry, whose watch over transactions costs more than the
         * lock, comes in only once that has failed.
         */
        @Nullable
        Object runBodyOnce() throws Throwable {
            try {
                return attempt();
            } catch (Throwable failure) {
                if (started) {
                    throw failure;
                }
                return retryAfter(failure);
            }
        }

        @SuppressWarnings("NullAway") // As for call.
        @Nullable
        Object retryAfter(Throwable failure) throws Throwable {
            firstFailure = failure;
            return retries.retry().call(this);
        }

        @Override
        public @Nullable Object attempt() throws Throwable {
            Throwable failure = firstFailure;
            if (failure != null) {
                firstFailure = null;
                throw failure;
            }
            started = false;
            KeyLock lock = acquire(wanted, admitted);
            if (lock == null) {
                return skippedResult;
            }
            admitted = true;
            try (lock) {
                reads.refuseJoiningAnOldSnapshot();
                started = true;
                return results.requireFinished(body.run());
            }
        }

        @Override
        public boolean started() {
            return started;
        }

        @Override
        public boolean mayRepeat() {
            return (!started || retries.repeatsBodyWith(arguments)) && !managers.anyKeyHeldByCurrentThread();
        }

        @Override
        public void retrying(Throwable failure) {
            KeyLockManager locks = manager();
            locks.settings()
                    .listener()
                    .retrying(locks.backendName(), declaration.attributes().type(), failure);
        }
    }
}
