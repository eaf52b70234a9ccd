package io.keylock.benchmarks.load;

import static java.util.Objects.requireNonNull;

import io.keylock.testkit.server.MySqlServer;
import java.sql.SQLException;
import java.util.OptionalLong;

/** A throw-away MySQL, with the test kit's settings. */
public final class MySqlDatabase extends Database {

    /** Starts the server. */
    public MySqlDatabase() throws SQLException {
        this(MySqlServer.start());
    }

    private MySqlDatabase(MySqlServer server) throws SQLException {
        super(server.jdbcUrl(server.newSchema()), server.username(), server.password(), server::close);
    }

    @Override
    public void syncCommits(boolean sync) {
        admin().execute("SET GLOBAL innodb_flush_log_at_trx_commit = " + (sync ? 1 : 2));
    }

    /** The statements that the server has received from all clients, including the one that asks. */
    public long statements() {
        return status("Questions");
    }

    /** The {@code ROLLBACK} statements that the server has received from all clients. */
    public long rollbacks() {
        return status("Com_rollback");
    }

    private long status(String name) {
        return requireNonNull(
                admin().queryForObject("SHOW GLOBAL STATUS LIKE ?", (row, number) -> row.getLong("Value"), name));
    }

    @Override
    public String describe() {
        return requireNonNull(admin().queryForObject(
                        "SELECT CONCAT('MySQL ', @@version, ', innodb_flush_log_at_trx_commit=',"
                                + " @@innodb_flush_log_at_trx_commit, ', innodb_flush_method=', @@innodb_flush_method,"
                                + " ', innodb_doublewrite=', @@innodb_doublewrite, ', log_bin=', @@log_bin)",
                        String.class));
    }

    @Override
    public OptionalLong statementsIfCounted() {
        return OptionalLong.of(statements());
    }
}
