package io.keylock.postgresql;

import jakarta.persistence.EntityManagerFactory;
import java.util.IdentityHashMap;
import javax.sql.DataSource;
import org.junit.jupiter.api.AfterAll;
import org.springframework.orm.jpa.JpaTransactionManager;
import org.springframework.transaction.PlatformTransactionManager;

/** The contract with Hibernate's transactions. */
class JpaContractIT extends PostgreSqlContractIT {
    private static final IdentityHashMap<DataSource, EntityManagerFactory> FACTORIES = new IdentityHashMap<>();

    @AfterAll
    static void closeFactories() {
        FACTORIES.values().forEach(EntityManagerFactory::close);
    }

    @Override
    protected PlatformTransactionManager newTransactionManager(DataSource dataSource) {
        return new JpaTransactionManager(FACTORIES.computeIfAbsent(dataSource, Scenario::entityManagerFactory));
    }
}
