package io.keylock.jdbc;

import java.sql.SQLException;
import java.util.Map;
import org.springframework.jdbc.datasource.ConnectionHolder;
import org.springframework.transaction.TransactionManager;
import org.springframework.transaction.support.ResourceHolder;
import org.springframework.transaction.support.TransactionSynchronizationManager;

/** Tells a real transaction from a resourceless one, such as a Spring Batch step's, by what the thread has bound. */
final class BoundResources {

    private BoundResources() {}

    /**
     * A resourceless transaction still binds whatever is used inside it, so a connection counts only with autocommit
     * off. Other resources do not say; they count unless Batch's manager has bound itself as a marker.
     */
    static boolean areTransactional() {
        boolean other = false;
        boolean resourcelessMarker = false;
        for (Map.Entry<Object, Object> bound :
                TransactionSynchronizationManager.getResourceMap().entrySet()) {
            if (bound.getValue() instanceof ConnectionHolder holder) {
                if (isInTransaction(holder)) {
                    return true;
                }
            } else if (bound.getValue() instanceof ResourceHolder) {
                other = true;
            } else if (bound.getKey() instanceof TransactionManager) {
                resourcelessMarker = true;
            }
        }
        return other && !resourcelessMarker;
    }

    private static boolean isInTransaction(ConnectionHolder holder) {
        try {
            return holder.getConnectionHandle() != null
                    && !holder.getConnection().getAutoCommit();
        } catch (SQLException | RuntimeException broken) {
            // Keeping a key a little longer is safe, and giving it back early is not.
            return true;
        }
    }
}
