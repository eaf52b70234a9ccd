package io.keylock.jdbc.pinning;

import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.sql.Wrapper;
import org.jspecify.annotations.Nullable;

/**
 * A statement, result set or the metadata of a {@link Handle}, from which every way back leads to the handle. Callers
 * close the connection that they find there, and the pool's own would go back to the pool with its locks.
 */
final class HandleChild implements Hooks {
    private final Object target;
    private final Connection handle;
    private final BorrowedConnection borrowed;
    private final Runnable onClose;

    /** The statement that made this result set. */
    private final @Nullable Statement statement;

    private HandleChild(
            Object target,
            Connection handle,
            BorrowedConnection borrowed,
            Runnable onClose,
            @Nullable Statement statement) {
        this.target = target;
        this.handle = handle;
        this.borrowed = borrowed;
        this.onClose = onClose;
        this.statement = statement;
    }

    static <T> T of(Class<T> type, Object target, Connection handle, BorrowedConnection borrowed, Runnable onClose) {
        return Forwarders.of(type, target, new HandleChild(target, handle, borrowed, onClose, null));
    }

    @Override
    public void beforeExecute() throws SQLException {
        Supervisor supervisor = borrowed.supervisor;
        if (supervisor != null) {
            supervisor.beforeStatement();
        }
    }

    @Override
    public @Nullable ResultSet adopt(Object forwarder, @Nullable ResultSet result) {
        if (result == null) {
            return null;
        }
        Statement maker = forwarder instanceof Statement own ? own : null;
        return Forwarders.of(ResultSet.class, result, new HandleChild(result, handle, borrowed, () -> {}, maker));
    }

    @Override
    public Connection getConnection(Object forwarder) {
        return handle;
    }

    @Override
    public @Nullable Statement getStatement(Object forwarder) throws SQLException {
        Statement pools = ((ResultSet) target).getStatement();
        if (pools == null) {
            return null;
        }
        return statement != null ? statement : of(Statement.class, pools, handle, borrowed, () -> {});
    }

    @Override
    public boolean next(Object forwarder) throws SQLException {
        boolean more = ((ResultSet) target).next();
        if (!more) {
            borrowed.resultEnded();
        }
        return more;
    }

    @Override
    public Object unwrap(Object forwarder, Class<?> type) throws SQLException {
        return type.isInstance(forwarder) ? forwarder : ((Wrapper) target).unwrap(type);
    }

    @Override
    public void close(Object forwarder) throws SQLException {
        onClose.run();
        try {
            if (target instanceof ResultSet result) {
                result.close();
            } else {
                ((Statement) target).close();
            }
        } finally {
            borrowed.resultEnded();
        }
    }
}
