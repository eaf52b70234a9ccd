package io.keylock.torture.client;

import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.concurrent.TimeoutException;
import javax.sql.DataSource;

/** The usual hand-written {@code GET_LOCK}: on a connection of its own, around the transaction. */
record SecondConnectionLocks(DataSource pool) implements Locks {

    @Override
    public void run(List<String> keys, boolean hasty, Runnable work) throws SQLException, TimeoutException {
        try (Connection connection = pool.getConnection()) {
            try {
                for (String key : keys) {
                    take(connection, key);
                }
                work.run();
            } finally {
                try (Statement release = connection.createStatement()) {
                    release.execute("DO RELEASE_ALL_LOCKS()");
                } catch (SQLException tooLate) {
                    // The transaction has ended, and its outcome stands.
                }
            }
        }
    }

    private static void take(Connection connection, String key) throws SQLException, TimeoutException {
        try (PreparedStatement take = connection.prepareStatement("SELECT GET_LOCK(?, ?)")) {
            take.setString(1, key);
            take.setLong(2, WAIT.toSeconds());
            try (ResultSet answer = take.executeQuery()) {
                if (!answer.next() || answer.getInt(1) != 1) {
                    throw new TimeoutException();
                }
            }
        }
    }
}
