package io.keylock.mysql;

import io.keylock.jdbc.dialect.AutoCommit;
import io.keylock.jdbc.dialect.Dialects;
import io.keylock.jdbc.dialect.Silence;
import io.keylock.jdbc.pinning.PinnedConnection;
import io.keylock.jdbc.session.Exchange;
import io.keylock.jdbc.session.IntervalSql;
import java.sql.Connection;
import java.sql.SQLException;

/** The table of intervals on MySQL and MariaDB. */
final class MySqlIntervalSql implements IntervalSql {
    /** In the pool's schema, since the application may have switched the connection to a tenant's. */
    @Override
    public String table(PinnedConnection pin) {
        String schema = pin.poolSchema();
        return schema == null || schema.isEmpty() ? TABLE : "`" + schema.replace("`", "``") + "`." + TABLE;
    }

    /** {@code UNIX_TIMESTAMP(NOW(3))} goes through local time, in which one hour a year comes twice. */
    @Override
    public String now() {
        return "(TIMESTAMPDIFF(MICROSECOND, '1970-01-01 00:00:00', UTC_TIMESTAMP(3)) DIV 1000)";
    }

    @Override
    public String joinedDigests() {
        return "GROUP_CONCAT(key_digest)";
    }

    @Override
    public String insertIfAbsent(String table) {
        return "INSERT IGNORE INTO " + table + " (key_digest, not_before) VALUES (?, ?)";
    }

    /** A borrower's transaction may be read-only or have a savepoint before the server shows it as open. */
    @Override
    public boolean canCommitOn(PinnedConnection pin) throws SQLException {
        Connection connection = pin.connection();
        return !pin.isLent()
                || (connection.getAutoCommit()
                        && !Exchange.patient(pin)
                                .bounded(() -> Dialects.of(connection).hasUsedATable(connection)));
    }

    @Override
    public String select(Exchange exchange, String query, Object... parameters) throws SQLException {
        return committed(exchange, () -> exchange.value(query, parameters));
    }

    @Override
    public boolean change(Exchange exchange, String statement, Object... parameters) throws SQLException {
        return committed(exchange, () -> exchange.update(statement, parameters)) > 0;
    }

    private static <T> T committed(Exchange exchange, Silence.Work<T> work) throws SQLException {
        return exchange.bounded(() -> AutoCommit.during(exchange.pin().connection(), work));
    }
}
