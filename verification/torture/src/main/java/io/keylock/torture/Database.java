package io.keylock.torture;

import io.keylock.testkit.server.MySqlServer;
import io.keylock.testkit.server.PostgreSqlServer;
import java.util.function.IntFunction;

/**
 * A throw-away database server, and the SQL by which the torture looks into it.
 *
 * @param url the database's URL through a given port
 * @param clientOptions timeouts for that URL, short enough for a fault of a second to be noticed
 * @param locksQuery lists the locks that keys take
 * @param clientsQuery lists the ids of the other connections to the database
 * @param killFormat ends the connection of an id
 */
record Database(
        int port,
        IntFunction<String> url,
        String username,
        String password,
        String clientOptions,
        String locksQuery,
        String clientsQuery,
        String killFormat,
        Runnable restart,
        Runnable stop) {

    static Database startMySql() {
        MySqlServer server = MySqlServer.start();
        String schema = server.newSchema();
        return new Database(
                server.port(),
                port -> server.jdbcUrl(schema, port),
                server.username(),
                server.password(),
                "&socketTimeout=3000&connectTimeout=1000",
                "SELECT object_name FROM performance_schema.metadata_locks WHERE object_type = 'USER LEVEL LOCK'",
                "SELECT id FROM information_schema.processlist WHERE db = DATABASE() AND id <> CONNECTION_ID()",
                "KILL %d",
                server::restart,
                server::close);
    }

    static Database startPostgreSql() {
        PostgreSqlServer server = PostgreSqlServer.start();
        String database = server.newDatabase();
        return new Database(
                server.port(),
                port -> server.jdbcUrl(database, port),
                server.username(),
                server.password(),
                "&socketTimeout=3&connectTimeout=1",
                "SELECT classid || ':' || objid FROM pg_locks WHERE locktype = 'advisory'",
                "SELECT pid FROM pg_stat_activity WHERE datname = current_database()"
                        + " AND backend_type = 'client backend' AND pid <> pg_backend_pid()",
                "SELECT pg_terminate_backend(%d)",
                server::restart,
                server::close);
    }
}
