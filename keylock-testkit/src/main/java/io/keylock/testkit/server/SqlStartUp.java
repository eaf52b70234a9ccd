package io.keylock.testkit.server;

import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.concurrent.locks.LockSupport;

/** Starts a database, and waits until it takes connections. */
final class SqlStartUp {
    private static final Duration LONGEST = Duration.ofMinutes(2);

    interface Login {
        Connection connect() throws SQLException;
    }

    private SqlStartUp() {}

    static void run(String product, Host host, Login login) {
        host.start();
        long start = System.nanoTime();
        while (true) {
            try {
                login.connect().close();
                return;
            } catch (SQLException e) {
                if (String.valueOf(e.getMessage()).startsWith("No suitable driver")) {
                    throw new IllegalStateException(product + "'s JDBC driver is not on the class path", e);
                }
                if (!host.isRunning() || System.nanoTime() - start > LONGEST.toNanos()) {
                    throw new IllegalStateException(product + " did not start. It printed:\n" + host.output(), e);
                }
                LockSupport.parkNanos(Duration.ofMillis(50).toNanos());
            }
        }
    }
}
