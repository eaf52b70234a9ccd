package io.keylock.postgresql;

import io.keylock.jdbc.dialect.PostgreSqlSession;
import io.keylock.jdbc.pinning.PinnedConnection;
import io.keylock.jdbc.session.Exchange;
import io.keylock.jdbc.session.IntervalSql;
import java.sql.SQLException;

/** The table of intervals on PostgreSQL. */
final class PostgreSqlIntervalSql implements IntervalSql {
    @Override
    public String now() {
        return "floor(extract(epoch FROM statement_timestamp()) * 1000)::bigint";
    }

    @Override
    public String joinedDigests() {
        return "string_agg(key_digest, ',')";
    }

    @Override
    public String insertIfAbsent(String table) {
        return "INSERT INTO " + table + " (key_digest, not_before) VALUES (?, ?) ON CONFLICT (key_digest) DO NOTHING";
    }

    @Override
    public boolean canCommitOn(PinnedConnection pin) throws SQLException {
        return pin.supervisor() instanceof SoleTransaction transaction
                ? transaction.isUnused()
                : PostgreSqlSession.stateOf(pin.connection()) == PostgreSqlSession.State.IDLE;
    }

    @Override
    public String select(Exchange exchange, String query, Object... parameters) throws SQLException {
        ServerSession session = new ServerSession(exchange);
        return session.ask(() -> exchange.pin().supervisor() instanceof SoleTransaction transaction
                ? transaction.commitBefore(exchange, query, parameters)
                : session.committed(query, parameters));
    }

    @Override
    public boolean change(Exchange exchange, String statement, Object... parameters) throws SQLException {
        return !select(exchange, "WITH changed AS (" + statement + " RETURNING 1) SELECT 1 FROM changed", parameters)
                .isEmpty();
    }
}
