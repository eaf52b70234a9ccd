package io.keylock.jdbc;

import jakarta.persistence.EntityManager;
import java.sql.Connection;
import org.hibernate.Session;
import org.hibernate.engine.spi.SessionImplementor;
import org.hibernate.resource.jdbc.spi.LogicalConnectionImplementor;
import org.jspecify.annotations.Nullable;
import org.springframework.orm.jpa.EntityManagerHolder;
import org.springframework.transaction.support.TransactionSynchronizationManager;
import org.springframework.util.ClassUtils;

/** The JPA persistence contexts bound to this thread. Without JPA on the class path there are none. */
final class PersistenceContexts {
    private static final boolean JPA = isPresent("jakarta.persistence.EntityManager")
            && isPresent("org.springframework.orm.jpa.EntityManagerHolder");
    private static final boolean HIBERNATE = isPresent("org.hibernate.Session");

    private PersistenceContexts() {}

    /** Only Hibernate can be asked. Another provider's context is taken to have some. */
    static boolean haveEntities() {
        return JPA && Jpa.haveEntities();
    }

    /** Sends the pending changes of those that are in a transaction. */
    static void flush() {
        if (JPA) {
            Jpa.flush();
        }
    }

    /** The connection that a bound Hibernate session has taken, if it is one and has. */
    static @Nullable Connection connectionOf(@Nullable Object resource) {
        return JPA && HIBERNATE ? Hibernate.connectionOf(resource) : null;
    }

    private static boolean isPresent(String className) {
        return ClassUtils.isPresent(className, PersistenceContexts.class.getClassLoader());
    }

    private static final class Jpa {
        static boolean haveEntities() {
            for (Object resource :
                    TransactionSynchronizationManager.getResourceMap().values()) {
                if (resource instanceof EntityManagerHolder holder
                        && holder.getEntityManager().isOpen()
                        && !(HIBERNATE && Hibernate.isEmpty(holder.getEntityManager()))) {
                    return true;
                }
            }
            return false;
        }

        static void flush() {
            // A copy, since entity callbacks may bind more.
            for (Object resource :
                    TransactionSynchronizationManager.getResourceMap().values().toArray()) {
                if (resource instanceof EntityManagerHolder holder
                        && holder.getEntityManager().isJoinedToTransaction()) {
                    holder.getEntityManager().flush();
                }
            }
        }
    }

    private static final class Hibernate {
        static @Nullable Connection connectionOf(@Nullable Object resource) {
            if (resource instanceof EntityManagerHolder holder
                    && holder.getEntityManager().isOpen()
                    && holder.getEntityManager().getDelegate() instanceof SessionImplementor session) {
                LogicalConnectionImplementor logical =
                        session.getJdbcCoordinator().getLogicalConnection();
                return logical.isPhysicallyConnected() ? logical.getPhysicalConnection() : null;
            }
            return null;
        }

        static boolean isEmpty(EntityManager entityManager) {
            return entityManager.getDelegate() instanceof Session session
                    && session.getStatistics().getEntityCount() == 0;
        }
    }
}
