package io.keylock.spring.boot.jdbc;

import java.sql.Connection;
import java.sql.SQLException;
import org.springframework.core.io.Resource;
import org.springframework.jdbc.datasource.init.ScriptUtils;

/** When one of KeyLock's tables is created. */
enum SchemaInitialization {
    EMBEDDED,
    ALWAYS,
    NEVER;

    /** Runs and commits the script, if this setting asks for that on the connection's database. */
    void apply(Connection connection, Resource script) throws SQLException {
        if (this == ALWAYS
                || (this == EMBEDDED
                        && String.valueOf(connection.getMetaData().getURL()).contains(":h2:mem:"))) {
            ScriptUtils.executeSqlScript(connection, script);
            if (!connection.getAutoCommit()) {
                connection.commit();
            }
        }
    }
}
