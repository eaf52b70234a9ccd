package io.keylock.jdbc.idempotent;

import static java.util.Objects.requireNonNull;

import io.keylock.KeyLockTimeoutException;
import io.keylock.jdbc.dialect.Claims;
import io.keylock.jdbc.dialect.Dialects;
import io.keylock.jdbc.transaction.Jta;
import io.keylock.jdbc.transaction.ThreadTransactions;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;
import org.springframework.dao.CannotAcquireLockException;
import org.springframework.dao.DataAccessException;
import org.springframework.dao.TransientDataAccessResourceException;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.datasource.TransactionAwareDataSourceProxy;
import org.springframework.jdbc.support.SQLExceptionSubclassTranslator;
import org.springframework.transaction.support.TransactionSynchronizationManager;

/** The statements on {@code keylock_idempotency}, in the thread's transaction. */
final class ClaimTable {
    private static final String INSERT =
            "INSERT INTO keylock_idempotency (key_digest, fingerprint_digest, claimant, created_at) VALUES (?, ?, ?, ?)";

    /**
     * Stores a result without reading. Under PostgreSQL's SERIALIZABLE, an UPDATE's read would conflict with the claims
     * of other keys. If the claim is gone, this returns a claimant or no row.
     */
    private static final String UPSERT = INSERT + " ON CONFLICT (key_digest) DO UPDATE SET claimant = NULL, result = ?"
            + " WHERE keylock_idempotency.claimant = EXCLUDED.claimant RETURNING claimant";

    private enum Inserted {
        SURELY,
        PERHAPS,
        /** The transaction has been begun anew, for a later snapshot. */
        TOO_EARLY
    }

    /**
     * A row. Its claimant is null once its result is stored.
     *
     * @param bySnapshot see {@link Claims#usesTheSnapshot}
     */
    @SuppressWarnings("ArrayRecordComponent") // Never compared.
    record Row(String fingerprintDigest, @Nullable Long claimant, byte @Nullable [] result, boolean bySnapshot) {}

    final DataSource dataSource;
    private final JdbcTemplate jdbc;

    ClaimTable(DataSource dataSource) {
        this.dataSource = dataSource instanceof TransactionAwareDataSourceProxy aware
                ? requireNonNull(aware.getTargetDataSource())
                : dataSource;
        this.jdbc = new JdbcTemplate(this.dataSource);
        jdbc.setExceptionTranslator(new SQLExceptionSubclassTranslator());
    }

    /** Inserts the claim unless its key has a row, and returns the key's current row. */
    Row claim(Claim claim, long deadline) {
        if (ThreadTransactions.isInJta()
                ? Jta.neverEnlists(dataSource)
                : !TransactionSynchronizationManager.hasResource(dataSource)) {
            throw outsideTheTransaction();
        }
        return explained(() -> {
            while (true) {
                Row row = jdbc.execute((Connection connection) -> tryClaim(connection, claim, deadline));
                if (row != null) {
                    return row;
                }
                if (deadline - System.nanoTime() <= 0) {
                    throw timeout(claim, null);
                }
            }
        });
    }

    void complete(Claim claim, Row row, byte @Nullable [] result) {
        if (!(row.bySnapshot() ? upsert(claim, result) : update(claim, result))) {
            throw new CannotAcquireLockException(
                    "The claim of " + claim.name() + " is gone: the database rolled its"
                            + " transaction back, as after a deadlock, and the body went on. Let such exceptions out of the body.");
        }
    }

    private boolean update(Claim claim, byte @Nullable [] result) {
        int rows = jdbc.update(
                "UPDATE keylock_idempotency SET claimant = NULL, result = ? WHERE key_digest = ? AND claimant = ?",
                statement -> {
                    statement.setBytes(1, result);
                    statement.setString(2, claim.keyDigest());
                    statement.setLong(3, claim.claimant());
                });
        return rows == 1;
    }

    private boolean upsert(Claim claim, byte @Nullable [] result) {
        return jdbc.query(
                        UPSERT,
                        statement -> {
                            bind(statement, claim);
                            statement.setBytes(5, result);
                        },
                        (row, number) -> row.getObject(1) == null)
                .contains(true);
    }

    /** Deletes the claim of a body that has failed, in its own transaction. */
    void release(Claim claim) {
        jdbc.update(
                "DELETE FROM keylock_idempotency WHERE key_digest = ? AND claimant = ?",
                claim.keyDigest(),
                claim.claimant());
    }

    /** Once the claim's transaction has ended, deletes the claim if it is still there and has no result. */
    boolean withdraw(Claim claim) {
        return Boolean.TRUE.equals(jdbc.execute((Connection connection) -> {
            boolean manual = !connection.getAutoCommit();
            if (manual) {
                // Spring may not have got as far, and the commit below must hold nothing else.
                connection.rollback();
            }
            String own = " FROM keylock_idempotency WHERE key_digest = ? AND claimant = ?";
            // A plain read first, since a delete would wait for the next claimant's whole body.
            boolean left = findsRow(connection, "SELECT 1" + own, claim);
            if (left) {
                findsRow(connection, "DELETE" + own, claim);
            }
            if (manual) {
                connection.commit();
            }
            return left;
        }));
    }

    /** By a read that locks nothing. */
    List<String> olderThan(long cutoffMillis, int limit) {
        jdbc.execute(ClaimTable::claimsOn);
        return explained(() -> jdbc.queryForList(
                "SELECT key_digest FROM keylock_idempotency WHERE created_at < ? ORDER BY created_at LIMIT ?",
                String.class,
                cutoffMillis,
                limit));
    }

    /** One by one: a range or a list may be scanned, and would lock the gaps that new claims go into. */
    int delete(List<String> keyDigests, long cutoffMillis) {
        return keyDigests.stream()
                .sorted()
                .mapToInt(digest -> jdbc.update(
                        "DELETE FROM keylock_idempotency WHERE key_digest = ? AND created_at + 0 < ?",
                        digest,
                        cutoffMillis))
                .sum();
    }

    /** Null to try again. */
    private @Nullable Row tryClaim(Connection connection, Claim claim, long deadline) throws SQLException {
        if (ThreadTransactions.isInJta()) {
            // A pool may enlist the connection, and show autocommit as off, only from its first statement on.
            connection.createStatement().close();
        }
        if (connection.getAutoCommit()) {
            throw outsideTheTransaction();
        }
        Claims claims = claimsOn(connection);
        try {
            return switch (insert(connection, claim, claims, deadline)) {
                case SURELY -> new Row(claim.fingerprintDigest(), claim.claimant(), null, true);
                case PERHAPS -> read(connection, claim, claims.usesTheSnapshot());
                case TOO_EARLY -> null;
            };
        } catch (SQLException failure) {
            Claims.Failure meaning = claims.meaningOf(failure);
            if (meaning == Claims.Failure.STILL_LOCKED) {
                return null;
            }
            if (meaning == Claims.Failure.STOPPED && deadline - System.nanoTime() > 0) {
                throw new TransientDataAccessResourceException(
                        "The claim of " + claim.name()
                                + " was stopped on the server, as by KILL QUERY, pg_cancel_backend or a statement_timeout."
                                + " The body did not start. Ask again.",
                        failure);
            }
            // The statement's timeout is rounded up, and there is no time left to retry a deadlock in that fraction.
            boolean tooLate = (meaning == Claims.Failure.DEADLOCK || meaning == Claims.Failure.STOPPED)
                    && deadline - System.nanoTime() <= 0;
            if (tooLate || meaning == Claims.Failure.OUT_OF_TIME) {
                throw timeout(claim, failure);
            }
            throw failure;
        }
    }

    private static Inserted insert(Connection connection, Claim claim, Claims claims, long deadline)
            throws SQLException {
        try (PreparedStatement insert = connection.prepareStatement(INSERT + claims.onDuplicate());
                Claims.Limit limit = claims.limit(connection, insert, deadline)) {
            bind(insert, claim);
            try {
                return insert.executeUpdate() == 1 && claims.usesTheSnapshot() ? Inserted.SURELY : Inserted.PERHAPS;
            } catch (SQLException failure) {
                Claims.Failure meaning = claims.meaningOf(failure);
                if (recover(limit, failure) && meaning == Claims.Failure.DEADLOCK) {
                    return Inserted.TOO_EARLY;
                }
                if (meaning == Claims.Failure.DUPLICATE) {
                    return Inserted.PERHAPS;
                }
                throw failure;
            }
        }
    }

    private static boolean recover(Claims.Limit limit, SQLException failure) {
        try {
            return limit.recover();
        } catch (SQLException broken) {
            failure.addSuppressed(broken);
            return false;
        }
    }

    private static void bind(PreparedStatement insert, Claim claim) throws SQLException {
        insert.setString(1, claim.keyDigest());
        insert.setString(2, claim.fingerprintDigest());
        insert.setLong(3, claim.claimant());
        insert.setLong(4, System.currentTimeMillis());
    }

    /** With a lock if the snapshot may be too old for it. Null if it has just been purged. */
    private static @Nullable Row read(Connection connection, Claim claim, boolean bySnapshot) throws SQLException {
        try (PreparedStatement select = connection.prepareStatement(
                "SELECT fingerprint_digest, claimant, result FROM keylock_idempotency WHERE key_digest = ?"
                        + (bySnapshot ? "" : " FOR UPDATE"))) {
            select.setString(1, claim.keyDigest());
            try (ResultSet row = select.executeQuery()) {
                return row.next()
                        ? new Row(row.getString(1), row.getObject(2, Long.class), row.getBytes(3), bySnapshot)
                        : null;
            }
        }
    }

    private static boolean findsRow(Connection connection, String sql, Claim claim) throws SQLException {
        try (PreparedStatement statement = connection.prepareStatement(sql)) {
            statement.setString(1, claim.keyDigest());
            statement.setLong(2, claim.claimant());
            return statement.execute() && statement.getResultSet().next();
        }
    }

    private static IllegalStateException outsideTheTransaction() {
        if (ThreadTransactions.isInJta()) {
            return new IllegalStateException("The claim would not be part of the body's JTA transaction, since this"
                    + " DataSource does not enlist its connections. Give the IdempotentSection the XA DataSource.");
        }
        return new IllegalStateException("The claim would not be part of the body's transaction. Give the"
                + " IdempotentSection the DataSource that its transaction manager uses.");
    }

    private static KeyLockTimeoutException timeout(Claim claim, @Nullable SQLException cause) {
        return new KeyLockTimeoutException(
                "Timed out waiting for the claim of " + claim.name() + ": a transaction elsewhere has had it for the"
                        + " whole wait. The body did not start. Ask again later, or wait longer (keylock.wait-timeout).",
                cause);
    }

    private static <T> T explained(Supplier<T> statements) {
        try {
            return statements.get();
        } catch (DataAccessException failure) {
            Optional<String> script = failure.getCause() instanceof SQLException sql
                    ? Dialects.scriptForMissingTable(sql)
                    : Optional.empty();
            if (script.isPresent()) {
                throw new IllegalStateException(
                        "The table keylock_idempotency is missing. Create it with the script io/keylock/jdbc/idempotent/"
                                + script.get()
                                + " in keylock-jdbc's jar, or set keylock.idempotency.initialize-schema=always.",
                        failure);
            }
            throw failure;
        }
    }

    private static Claims claimsOn(Connection connection) throws SQLException {
        Claims claims = Dialects.of(connection).claims();
        if (claims == null) {
            throw new IllegalStateException("IdempotentSection works on MySQL, MariaDB, PostgreSQL and H2, but not on "
                    + connection.getMetaData().getDatabaseProductName());
        }
        return claims;
    }
}
