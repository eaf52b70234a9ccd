package io.keylock.jdbc.dialect;

import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.fail;

import io.keylock.jdbc.SpringTransactionSection;
import io.keylock.jdbc.bulk.BulkInsertSafeExecutor;
import io.keylock.jdbc.idempotent.IdempotentSection;
import java.lang.reflect.Proxy;
import java.sql.Connection;
import java.sql.DatabaseMetaData;
import java.time.Duration;
import java.util.List;
import javax.sql.DataSource;
import org.junit.jupiter.api.Test;
import org.springframework.jdbc.datasource.DriverManagerDataSource;
import org.springframework.jdbc.support.JdbcTransactionManager;

class OtherDatabaseTest {
    private final DataSource source = asOracle(DataSource.class, new DriverManagerDataSource("jdbc:h2:mem:"));
    private final JdbcTransactionManager manager = new JdbcTransactionManager(source);

    @Test
    void claimsAndPurgesAreRefusedByName() {
        IdempotentSection once = IdempotentSection.builder(source, manager).build();

        assertThatIllegalStateException()
                .isThrownBy(() -> once.run("order:1", "", () -> "ran"))
                .withMessageEndingWith("not on Oracle");
        assertThatIllegalStateException()
                .isThrownBy(() -> once.purge(Duration.ZERO))
                .withMessageEndingWith("not on Oracle");
    }

    @Test
    void aBulkInsertIsRefusedByName() {
        BulkInsertSafeExecutor executor =
                BulkInsertSafeExecutor.builder(source, manager).build();

        assertThatIllegalStateException()
                .isThrownBy(() -> new SpringTransactionSection(manager)
                        .run(() -> executor.execute("note", List.of(1), rows -> fail("sent"), id -> id)))
                .withMessageEndingWith("not on Oracle");
    }

    private static <T> T asOracle(Class<T> type, Object target) {
        return type.cast(Proxy.newProxyInstance(
                OtherDatabaseTest.class.getClassLoader(),
                new Class<?>[] {type},
                (proxy, method, arguments) -> switch (method.getName()) {
                    case "getDatabaseProductName" -> "Oracle";
                    case "getConnection" -> asOracle(Connection.class, method.invoke(target, arguments));
                    case "getMetaData" -> asOracle(DatabaseMetaData.class, method.invoke(target, arguments));
                    case "equals" -> System.identityHashCode(proxy) == System.identityHashCode(arguments[0]);
                    default -> method.invoke(target, arguments);
                }));
    }
}
