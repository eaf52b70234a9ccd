package io.keylock.torture;

import io.keylock.testkit.server.MySqlServer;
import io.keylock.testkit.server.PostgreSqlServer;
import java.util.Map;
import java.util.function.IntFunction;

/**
 * A throw-away database server, and the SQL by which the torture looks into it.
 *
 * @param url the database's URL through a given port
 * @param clientOptions for that URL: timeouts, without which a silent link holds a thread for ever, and no TLS
 * @param syncing the settings by which the server syncs, as it must report them
 * @param settingFormat reads the setting of a name
 * @param locksQuery lists the locks that keys take
 * @param clientsQuery lists the id and the client's port of the other connections to the database
 * @param killFormat ends the connection of an id
 */
record Database(
        int port,
        IntFunction<String> url,
        String username,
        String password,
        String clientOptions,
        Map<String, String> syncing,
        String settingFormat,
        String locksQuery,
        String clientsQuery,
        String killFormat,
        Runnable restart,
        Runnable stop) {

    static Database startMySql() {
        MySqlServer server = MySqlServer.start(
                "--log-bin=binlog", "--sync-binlog=1", "--innodb-doublewrite=ON", "--innodb-flush-log-at-trx-commit=1");
        String schema = server.newSchema();
        return new Database(
                server.port(),
                port -> server.jdbcUrl(schema, port),
                server.username(),
                server.password(),
                "&socketTimeout=3000&connectTimeout=1000&sslMode=DISABLED",
                Map.of(
                        "log_bin",
                        "1",
                        "sync_binlog",
                        "1",
                        "innodb_doublewrite",
                        "ON",
                        "innodb_flush_log_at_trx_commit",
                        "1"),
                "SELECT @@GLOBAL.%s",
                "SELECT object_name FROM performance_schema.metadata_locks WHERE object_type = 'USER LEVEL LOCK'",
                "SELECT id, SUBSTRING_INDEX(host, ':', -1) FROM information_schema.processlist"
                        + " WHERE db = DATABASE() AND id <> CONNECTION_ID()",
                "KILL %d",
                server::restart,
                server::close);
    }

    static Database startPostgreSql() {
        PostgreSqlServer server = PostgreSqlServer.start("--fsync=on");
        String database = server.newDatabase();
        return new Database(
                server.port(),
                port -> server.jdbcUrl(database, port),
                server.username(),
                server.password(),
                "&socketTimeout=3&connectTimeout=1",
                Map.of("fsync", "on", "synchronous_commit", "on", "full_page_writes", "on"),
                "SHOW %s",
                "SELECT classid || ':' || objid FROM pg_locks WHERE locktype = 'advisory'",
                "SELECT pid, client_port FROM pg_stat_activity WHERE datname = current_database()"
                        + " AND backend_type = 'client backend' AND pid <> pg_backend_pid()",
                "SELECT pg_terminate_backend(%d)",
                server::restart,
                server::close);
    }
}
