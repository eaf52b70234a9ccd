package io.keylock.jdbc.pinning;

import io.keylock.jdbc.dialect.PostgreSqlSession;
import io.keylock.jdbc.dialect.Silence;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Arrays;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * The state in which one pool lends its connections. Each part is read once, since drivers ask the server for some.
 */
final class PoolDefaults {

    /** What a pool resets between borrowers. */
    enum Setting {
        AUTO_COMMIT(
                "setAutoCommit", Connection::getAutoCommit, (c, value) -> c.setAutoCommit(Boolean.TRUE.equals(value))),
        READ_ONLY("setReadOnly", Connection::isReadOnly, (c, value) -> c.setReadOnly(Boolean.TRUE.equals(value))),
        ISOLATION(
                "setTransactionIsolation",
                Connection::getTransactionIsolation,
                (c, value) -> c.setTransactionIsolation(number(value))),
        CATALOG("setCatalog", Connection::getCatalog, (c, value) -> c.setCatalog((String) value)),
        SCHEMA("setSchema", Connection::getSchema, (c, value) -> c.setSchema((String) value)),
        NETWORK_TIMEOUT(
                "setNetworkTimeout",
                Connection::getNetworkTimeout,
                (c, value) -> c.setNetworkTimeout(Runnable::run, number(value)));

        static final Map<String, Setting> BY_SETTER =
                Arrays.stream(values()).collect(Collectors.toUnmodifiableMap(each -> each.setter, each -> each));

        private final String setter;

        @SuppressWarnings("ImmutableEnumChecker") // A function with no state.
        private final Reader reader;

        @SuppressWarnings("ImmutableEnumChecker")
        private final Writer writer;

        Setting(String setter, Reader reader, Writer writer) {
            this.setter = setter;
            this.reader = reader;
            this.writer = writer;
        }

        private static int number(@Nullable Object value) {
            return value instanceof Integer number ? number : 0;
        }
    }

    private interface Reader {
        @Nullable
        Object read(Connection connection) throws SQLException;
    }

    private interface Writer {
        void write(Connection connection, @Nullable Object value) throws SQLException;
    }

    private final Map<Setting, Optional<Object>> values = new ConcurrentHashMap<>();

    /** Call it before the setting is changed on that connection. */
    void learn(Setting setting, Connection connection) throws SQLException {
        if (!values.containsKey(setting)) {
            Silence.Work<Optional<Object>> read = () -> Optional.ofNullable(setting.reader.read(connection));
            // PostgreSQL's driver asks for the catalog with a statement that would begin the borrower's transaction.
            values.putIfAbsent(
                    setting,
                    setting == Setting.AUTO_COMMIT
                            ? read.run()
                            : PostgreSqlSession.beforeTransaction(connection, read));
        }
    }

    /** Call it with a connection that has just been borrowed. */
    void learnSchema(Connection connection) throws SQLException {
        learn(Setting.CATALOG, connection);
        if (get(Setting.CATALOG) == null) {
            learn(Setting.SCHEMA, connection);
        }
    }

    /** JDBC calls a MySQL schema a catalog, unless the driver is told otherwise. */
    @Nullable
    String schema() {
        Object catalog = get(Setting.CATALOG);
        return (String) (catalog != null ? catalog : get(Setting.SCHEMA));
    }

    /** Puts a setting back, unless its current value is the pool's. */
    void restore(Setting setting, @Nullable Object current, Connection connection) throws SQLException {
        Object value = get(setting);
        if (value != null && !value.equals(current)) {
            setting.writer.write(connection, value);
        }
    }

    private @Nullable Object get(Setting setting) {
        return values.getOrDefault(setting, Optional.empty()).orElse(null);
    }
}
