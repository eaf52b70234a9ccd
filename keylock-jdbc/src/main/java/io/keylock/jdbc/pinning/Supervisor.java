package io.keylock.jdbc.pinning;

import java.sql.SQLException;
import org.jspecify.annotations.Nullable;

/** For a backend whose locks last only as long as a transaction: it has a say in what borrowers do with the connection. */
public interface Supervisor {
    /** The answer that lets a call reach the connection. */
    Object FORWARD = new Object();

    /** Answers a borrower's call to a method of {@code Connection}, or returns {@link #FORWARD}. */
    @Nullable
    Object answer(String method, Object[] arguments) throws SQLException;

    /** Throws to refuse a statement. */
    void beforeStatement() throws SQLException;

    /** Whether the open transaction is not the borrower's, and so outlasts it. */
    boolean keepsTransaction();
}
