package io.keylock.jdbc.idempotent;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import io.keylock.EarlierReads;
import io.keylock.InMemoryKeyLockManager;
import io.keylock.KeyLock;
import io.keylock.KeyLockInterruptedException;
import io.keylock.KeyLockManager;
import io.keylock.KeyLockSettings;
import io.keylock.KeyLockTimeoutException;
import io.keylock.TransactionSection;
import io.keylock.jdbc.DeadlockRetry;
import io.keylock.jdbc.SpringTransactionScope;
import io.keylock.jdbc.SpringTransactionSection;
import io.keylock.jdbc.idempotent.ClaimTable.Row;
import io.keylock.jdbc.transaction.OldSnapshots;
import io.keylock.jdbc.transaction.ThreadTransactions;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Supplier;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;
import org.springframework.transaction.PlatformTransactionManager;
import org.springframework.transaction.support.TransactionSynchronizationManager;

/**
 * Runs a request once, and gives every duplicate the stored result, on MySQL, MariaDB, PostgreSQL or H2.
 *
 * <pre>{@code
 * String id = once.run("order:" + orderId, fingerprint, () -> reserve(orderId, lines));
 * }</pre>
 *
 * <p>The claim on the key and the body share one transaction: the caller's, or else a new one. So a failed body leaves no
 * claim, and the next duplicate runs it. Effects outside that transaction are not covered. Thread-safe; have one for each
 * database.
 */
public final class IdempotentSection {
    private static final ResultCodec<String> TEXT = ResultCodec.text(text -> text, text -> text);
    private static final int PURGE_BATCH = 200;
    private static final long POLL_MILLIS = 50;

    /** The deadline ends it, not the count. */
    private static final DeadlockRetry CLAIM_RETRY =
            DeadlockRetry.builder().maxAttempts(Integer.MAX_VALUE).build();

    private final ClaimTable table;
    private final PlatformTransactionManager transactionManager;
    private final SpringTransactionSection transactions;
    private final KeyLockManager queue;
    private final long waitNanos;
    private final int maxResultBytes;

    private IdempotentSection(Builder builder) {
        table = new ClaimTable(builder.dataSource);
        transactionManager = builder.transactionManager;
        transactions = new SpringTransactionSection(builder.transactionManager);
        KeyLockSettings settings = builder.queue.build();
        queue = new InMemoryKeyLockManager(settings);
        waitNanos = Math.min(NANOSECONDS.convert(settings.waitTimeout()), Long.MAX_VALUE / 2);
        maxResultBytes = builder.maxResultBytes;
    }

    /** Starts a section on the data source that the transaction manager uses. */
    public static Builder builder(DataSource dataSource, PlatformTransactionManager transactionManager) {
        return new Builder(
                requireNonNull(dataSource, "dataSource"), requireNonNull(transactionManager, "transactionManager"));
    }

    /** As {@link #run(String, String, ResultCodec, Supplier)}, for a result that is text. */
    public @Nullable String run(String key, String fingerprint, Supplier<? extends @Nullable String> body) {
        return run(key, fingerprint, TEXT, body);
    }

    /**
     * The same as {@link #run(String, String, Supplier)}, for Kotlin, which takes a lambda after {@code run} to have no
     * result.
     */
    public @Nullable String call(String key, String fingerprint, Supplier<? extends @Nullable String> body) {
        return run(key, fingerprint, body);
    }

    /** As {@link #run(String, String, ResultCodec, Supplier)}, for a body with no result. */
    public void run(String key, String fingerprint, Runnable body) {
        requireNonNull(body, "body");
        run(key, fingerprint, TEXT, () -> {
            body.run();
            return null;
        });
    }

    /**
     * Runs the body unless the key has been used, and returns its result, or the stored one. It is null if the
     * body that ran returned null, or had no result.
     *
     * @param key any text that is not blank, compared exactly
     * @param fingerprint text that is equal exactly when two requests are the same
     * @throws IdempotencyConflictException if the key has been used with another fingerprint
     * @throws io.keylock.KeyLockTimeoutException if a duplicate was still running at the end of the wait
     */
    @SuppressWarnings("NullAway") // It cannot infer a nullable type argument.
    public <T> @Nullable T run(
            String key, String fingerprint, ResultCodec<T> codec, Supplier<? extends @Nullable T> body) {
        Call<T> call = new Call<>(
                Claim.of(key, fingerprint), requireNonNull(codec, "codec"), null, requireNonNull(body, "body"));
        return CLAIM_RETRY.call(call);
    }

    /**
     * As {@link #run(String, String, ResultCodec, Supplier)}, in transactions that {@code within} begins or joins. They
     * may commit though the body has thrown: the claim is deleted first. If that fails, its exception replaces the
     * body's, and the transaction must roll back.
     */
    @SuppressWarnings("NullAway") // It cannot infer a nullable type argument.
    public <T> @Nullable T run(
            String key,
            String fingerprint,
            ResultCodec<T> codec,
            TransactionSection within,
            Supplier<? extends @Nullable T> body) {
        Call<T> call = new Call<>(
                Claim.of(key, fingerprint),
                requireNonNull(codec, "codec"),
                requireNonNull(within, "within"),
                requireNonNull(body, "body"));
        return CLAIM_RETRY.call(call);
    }

    /** The transaction manager that it was built with. */
    public PlatformTransactionManager transactionManager() {
        return transactionManager;
    }

    /** Throws an {@link IllegalStateException} that names the script if the table is missing. */
    public void requireTable() {
        table.olderThan(0, 1);
    }

    /**
     * Deletes the claims older than that, in short transactions of their own. A later duplicate of one runs again, so
     * keep them for longer than any client retries. An interrupt ends it after the current batch.
     *
     * @return how many it deleted
     */
    public long purge(Duration olderThan) {
        if (requireNonNull(olderThan, "olderThan").isNegative()) {
            throw new IllegalArgumentException("An age must not be negative, but got " + olderThan);
        }
        if (new SpringTransactionScope().current() != null) {
            throw new IllegalStateException("Call purge outside a transaction, which would keep all its rows locked.");
        }
        long cutoff = System.currentTimeMillis() - MILLISECONDS.convert(olderThan);
        TransactionSection batches =
                transactions.withRetry(DeadlockRetry.builder().build());
        long deleted = 0;
        int found;
        do {
            List<String> batch = batches.run(() -> table.olderThan(cutoff, PURGE_BATCH));
            found = batch.size();
            deleted += batches.run(() -> table.delete(batch, cutoff));
        } while (found == PURGE_BATCH && !Thread.currentThread().isInterrupted());
        return deleted;
    }

    /** One call. When a first claimant rolls back, those that waited for it deadlock, and only that is repeated. */
    private final class Call<T> implements DeadlockRetry.Work<@Nullable T, RuntimeException> {
        private final long deadline = System.nanoTime() + waitNanos;
        private final Claim claim;
        private final ResultCodec<T> codec;
        private final Supplier<? extends @Nullable T> body;
        private final @Nullable TransactionSection within;
        private final boolean joins = ThreadTransactions.open() != null;
        private boolean claimed;

        /** The last look found another call's claim, committed before its result. */
        private boolean unfinished;

        Call(
                Claim claim,
                ResultCodec<T> codec,
                @Nullable TransactionSection within,
                Supplier<? extends @Nullable T> body) {
            this.within = within;
            this.claim = claim;
            this.codec = codec;
            this.body = body;
        }

        @Override
        @SuppressWarnings("NullAway") // It cannot read the nullable bound of TransactionSection's result.
        public @Nullable T attempt() {
            try (KeyLock held =
                    queue.acquire(claim.name(), Duration.ofNanos(Math.max(0, deadline - System.nanoTime())))) {
                TransactionSection section = within == null ? transactions : within;
                T result = section.run(this::claimOrReplay);
                while (unfinished) {
                    pause();
                    result = section.run(this::claimOrReplay);
                }
                return result;
            }
        }

        /** Between transactions, since the claim's owner needs the row to finish. */
        private void pause() {
            if (deadline - System.nanoTime() <= 0) {
                throw new KeyLockTimeoutException(
                        "Timed out waiting for the result of " + claim.name() + ". The body did not start. "
                                + committedEarly(),
                        null);
            }
            try {
                Thread.sleep(POLL_MILLIS);
            } catch (InterruptedException interrupted) {
                Thread.currentThread().interrupt();
                throw new KeyLockInterruptedException(
                        "Interrupted while waiting for the result of " + claim.name(), interrupted);
            }
        }

        private String committedEarly() {
            return "Another call's claim was committed early, by a statement such as TRUNCATE. Ask again later. If that"
                    + " call's process or connection has died, check what it left, and delete the row of"
                    + " keylock_idempotency with the key_digest " + claim.keyDigest() + ".";
        }

        @Override
        public boolean started() {
            return claimed;
        }

        @Override
        public boolean mayRepeat() {
            return !claimed && deadline - System.nanoTime() > 0;
        }

        @SuppressWarnings("NullAway") // It cannot infer a nullable type argument.
        private @Nullable T claimOrReplay() {
            if (TransactionSynchronizationManager.isCurrentTransactionReadOnly()) {
                throw new IllegalStateException("A claim is a write, but the caller's transaction is read-only.");
            }
            // A claim that has started a snapshot must count as a read when the body takes a key.
            AtomicReference<@Nullable Row> asARead = new AtomicReference<>();
            T result = OldSnapshots.afterOwnStatements(!joins, () -> table.claim(claim, deadline), row -> {
                if (!row.bySnapshot()) {
                    return runOrReplay(row);
                }
                asARead.set(row);
                return null;
            });
            Row row = asARead.get();
            return row == null ? result : runOrReplay(row);
        }

        private @Nullable T runOrReplay(Row row) {
            unfinished = !joins && row.claimant() != null && row.claimant() != claim.claimant();
            if (unfinished) {
                return null;
            }
            claimed = true;
            if (!row.fingerprintDigest().equals(claim.fingerprintDigest())) {
                throw new IdempotencyConflictException(
                        "The key " + claim.name()
                                + " has been used for a request with another fingerprint. Send the same request, or use a new key.");
            }
            if (row.claimant() == null) {
                return row.result() == null ? null : codec.decode(row.result());
            }
            if (row.claimant() != claim.claimant()) {
                throw new IllegalStateException(
                        "The key " + claim.name() + " is claimed but has no result: its own body"
                                + " asks for it again, or an earlier body failed and its transaction was not rolled back. Or else: "
                                + committedEarly());
            }
            ClaimWithdrawal.arrange(table, claim);
            T result = runBody();
            table.complete(claim, row, result == null ? null : checked(codec.encode(result)));
            return result;
        }

        private @Nullable T runBody() {
            try {
                return body.get();
            } catch (Throwable failure) {
                if (within != null) {
                    try {
                        table.release(claim);
                    } catch (RuntimeException stuck) {
                        stuck.addSuppressed(failure);
                        throw stuck;
                    }
                }
                throw failure;
            }
        }

        private byte[] checked(byte[] result) {
            if (result.length > maxResultBytes) {
                throw new IllegalArgumentException("The result of " + claim.name() + " has " + result.length
                        + " bytes, over the limit of " + maxResultBytes
                        + ", so its work is rolled back. Return an id, or"
                        + " raise the limit (keylock.idempotency.max-result-size).");
            }
            return result;
        }
    }

    /** Collects a section's settings. */
    public static final class Builder {
        private static final int COLUMN_BYTES = 16_777_215;

        private final DataSource dataSource;
        private final PlatformTransactionManager transactionManager;

        // An older snapshot cannot hide a claim: it is read with a lock, or the insert fails.
        private final KeyLockSettings.Builder queue = KeyLockSettings.builder()
                .earlierReads(EarlierReads.ALLOW)
                // Its keys are digests, which would tell a reader of the log nothing.
                .longHoldThreshold(Duration.ZERO)
                .transactionScope(new SpringTransactionScope());

        private int maxResultBytes = 64 * 1024;

        private Builder(DataSource dataSource, PlatformTransactionManager transactionManager) {
            this.dataSource = dataSource;
            this.transactionManager = transactionManager;
        }

        /** How long a duplicate waits for the first caller: 10 seconds by default. The database may add a second or two. */
        public Builder waitTimeout(Duration waitTimeout) {
            queue.waitTimeout(waitTimeout);
            return this;
        }

        /** The longest result that is stored: 64 KiB by default. A longer one fails its call, and rolls it back. */
        public Builder maxResultBytes(int maxResultBytes) {
            if (maxResultBytes < 0 || maxResultBytes > COLUMN_BYTES) {
                throw new IllegalArgumentException(
                        "A result's limit is from 0 to 16,777,215 bytes, the column's size, but got " + maxResultBytes);
            }
            this.maxResultBytes = maxResultBytes;
            return this;
        }

        /** Returns the section, without connecting. */
        public IdempotentSection build() {
            return new IdempotentSection(this);
        }
    }
}
