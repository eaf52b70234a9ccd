package io.keylock.benchmarks.sql;

import java.util.Locale;
import javax.sql.DataSource;

/** The ways of locking that are compared. */
enum Subject {
    KEYLOCK,
    JDBC_LOCK_REGISTRY,
    BY_HAND_ONE_CONNECTION,
    BY_HAND_TWO_CONNECTIONS,
    /** The limit: it excludes nobody in another JVM, and costs no statement. */
    LOCAL_LOCK;

    String label(Product product) {
        return name().toLowerCase(Locale.ROOT).replace('_', '-').replace("by-hand", product.lock);
    }

    Instance on(Product product, DataSource pool) {
        return switch (this) {
            case KEYLOCK -> new KeyLockInstance(product, pool);
            case JDBC_LOCK_REGISTRY -> RegistryInstance.jdbc(pool);
            case BY_HAND_ONE_CONNECTION -> new HandWrittenInstance(product, pool, true);
            case BY_HAND_TWO_CONNECTIONS -> new HandWrittenInstance(product, pool, false);
            case LOCAL_LOCK -> RegistryInstance.local(pool);
        };
    }
}
