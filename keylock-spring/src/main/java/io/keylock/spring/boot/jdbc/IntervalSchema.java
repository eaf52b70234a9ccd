package io.keylock.spring.boot.jdbc;

import java.sql.Connection;
import java.sql.SQLException;
import javax.sql.DataSource;
import org.springframework.core.io.ClassPathResource;

/** Creates the table of intervals, if the application has asked for that. */
final class IntervalSchema {
    private final SchemaInitialization when;

    IntervalSchema(SchemaInitialization when) {
        this.when = when;
    }

    void create(DataSource pool, String script) throws SQLException {
        try (Connection connection = pool.getConnection()) {
            when.apply(connection, new ClassPathResource(script, IntervalSchema.class.getClassLoader()));
        }
    }
}
