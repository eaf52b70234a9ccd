package io.keylock.jdbc.session;

import java.sql.SQLException;

/** What is tried before a missing table is reported. */
public interface MissingTable {
    /** May create it, for which there is a script at that place on the class path. */
    void create(String script) throws SQLException;
}
