package io.keylock.spring.idempotent;

import io.keylock.TransactionSection;
import io.keylock.jdbc.idempotent.InvalidIdempotencyKeyException;
import io.keylock.spring.Idempotent;
import io.keylock.spring.method.AnnotatedMethod;
import io.keylock.spring.method.Declaration;
import io.keylock.spring.method.MethodKeys;
import io.keylock.spring.method.ResultRules;
import io.keylock.spring.weaving.MethodBody;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.ListableBeanFactory;
import org.springframework.util.ObjectUtils;
import org.springframework.util.function.SingletonSupplier;

/** What {@link Idempotent} does around a call. It knows nothing of how the call was intercepted. */
public final class IdempotentMethod implements AnnotatedMethod {
    private static final int LONGEST_KEY = 255;

    /** The advice between the queue and the claim, which begins the method's transaction. */
    public interface Chain {
        @Nullable
        Object proceed(Claim claim) throws Throwable;
    }

    /** Claims the key and runs the body, or returns the stored result. */
    public interface Claim {
        @Nullable
        Object around(MethodBody body) throws Throwable;
    }

    private final Declaration declaration;
    private final MethodKeys keys;
    private final Fingerprints fingerprints;
    private final ResultRules results;

    // Looked up late: this object is made while beans are.
    private final SingletonSupplier<MethodTransactions> transactions;
    private final SingletonSupplier<StoredResults> codec;
    private final SingletonSupplier<Boolean> unclaimed;

    IdempotentMethod(Declaration declaration, MethodKeys keys, Fingerprints fingerprints, ListableBeanFactory beans) {
        this.declaration = declaration;
        this.keys = keys;
        this.fingerprints = fingerprints;
        this.results = new ResultRules(declaration);
        this.unclaimed = SingletonSupplier.of(() -> TestSlice.hasNoDatabase(beans));
        this.transactions = SingletonSupplier.of(() -> new MethodTransactions(declaration, beans));
        this.codec = SingletonSupplier.of(() -> new StoredResults(declaration, beans));
    }

    @Override
    public Declaration declaration() {
        return declaration;
    }

    @Override
    public void requireReady() {
        codec.obtain();
        fingerprints.requireVisibleCaller();
        if (!unclaimed.obtain()) {
            transactions.obtain();
        }
    }

    /** For a method whose transaction advice, if any, is inside the claim. */
    public void requireJoiningPropagation() {
        MethodTransactions.requireJoining(declaration);
    }

    @SuppressWarnings("NullAway") // It cannot infer a nullable type argument.
    public @Nullable Object call(@Nullable Object target, @Nullable Object[] arguments, Chain chain) {
        String key = keyOf(keys.valueOf(target, arguments));
        String fingerprint = fingerprints.of(target, arguments);
        if (unclaimed.obtain()) {
            try {
                return chain.proceed(body -> results.requireFinished(body.run()));
            } catch (Throwable failure) {
                throw IdempotentMethod.<RuntimeException>undeclared(failure);
            }
        }
        Call call = new Call(chain, transactions.obtain());
        return call.own.section().run(key, fingerprint, codec.obtain(), call, call::runBody);
    }

    private String keyOf(@Nullable Object value) {
        List<?> given = value instanceof List<?> list
                ? list
                : value instanceof Object[] array ? Arrays.asList(array) : Arrays.asList(value);
        List<Object> parts = new ArrayList<>();
        for (Object each : given) {
            Object part = ObjectUtils.unwrapOptional(each);
            if (part == null || part.toString().isBlank()) {
                throw invalid("is missing or blank");
            }
            String text = part.toString();
            if (text.codePointCount(0, text.length()) > LONGEST_KEY) {
                throw invalid("has more than " + LONGEST_KEY + " characters");
            }
            parts.add(part);
        }
        if (parts.isEmpty()) {
            throw invalid("is missing or blank");
        }
        return keys.keyOf(parts);
    }

    private InvalidIdempotencyKeyException invalid(String why) {
        return new InvalidIdempotencyKeyException(declaration.subject() + " did not run, because its idempotency key "
                + why + ". Send one that is unique to the request, such as a UUID.");
    }

    /** The section's callbacks declare nothing, and the method's checked exceptions must pass them as they are. */
    @SuppressWarnings("unchecked")
    private static <E extends Throwable> RuntimeException undeclared(Throwable failure) throws E {
        throw (E) failure;
    }

    private final class Call implements TransactionSection {
        private final Chain chain;
        private final MethodTransactions own;
        private @Nullable MethodBody body;

        /** What the body threw last. */
        private @Nullable Throwable thrown;

        Call(Chain chain, MethodTransactions own) {
            this.chain = chain;
            this.own = own;
        }

        @Override
        @SuppressWarnings({"unchecked", "NullAway"}) // The section's T is the method's result.
        public <T extends @Nullable Object> T run(Supplier<T> claimOrReplay) {
            try {
                return (T) chain.proceed(method -> claim(claimOrReplay, method));
            } catch (Throwable failure) {
                throw IdempotentMethod.<RuntimeException>undeclared(failure);
            }
        }

        /** Only the body's own exception may commit, by the method's rollback rules. */
        @SuppressWarnings({"ReferenceEquality", "NullAway"})
        private @Nullable Object claim(Supplier<?> claimOrReplay, MethodBody method) throws Throwable {
            body = method;
            thrown = null;
            Object result = own.joining().run(() -> {
                try {
                    return claimOrReplay.get();
                } catch (Throwable failure) {
                    if (thrown == null || (failure == thrown && !own.commitsAfter(thrown))) {
                        throw failure;
                    }
                    if (failure == thrown) {
                        return null;
                    }
                    // The claim could not be deleted, most often for the reason that the body failed.
                    throw IdempotentMethod.<RuntimeException>undeclared(thrown);
                }
            });
            if (thrown != null) {
                throw thrown;
            }
            return result;
        }

        @Nullable
        Object runBody() {
            Object result;
            try {
                result = Objects.requireNonNull(body).run();
            } catch (Throwable failure) {
                thrown = failure;
                throw IdempotentMethod.<RuntimeException>undeclared(failure);
            }
            try {
                return results.requireFinished(result);
            } catch (Throwable failure) {
                // Not noted as thrown, since a refused result must never commit.
                throw IdempotentMethod.<RuntimeException>undeclared(failure);
            }
        }
    }
}
