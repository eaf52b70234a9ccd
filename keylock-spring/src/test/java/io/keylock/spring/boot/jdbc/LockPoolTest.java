package io.keylock.spring.boot.jdbc;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.zaxxer.hikari.HikariDataSource;
import io.keylock.jdbc.PinningDataSource;
import io.keylock.jdbc.pinning.PinnedConnection;
import io.keylock.spring.boot.settings.Backend;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Map;
import java.util.function.Supplier;
import javax.sql.DataSource;
import org.h2.jdbc.JdbcConnection;
import org.h2.jdbcx.JdbcDataSource;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.springframework.context.annotation.AnnotationConfigApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Scope;
import org.springframework.context.annotation.ScopedProxyMode;
import org.springframework.context.support.SimpleThreadScope;
import org.springframework.jdbc.datasource.LazyConnectionDataSourceProxy;
import org.springframework.jdbc.datasource.TransactionAwareDataSourceProxy;
import org.springframework.jdbc.datasource.lookup.IsolationLevelDataSourceRouter;
import org.springframework.jdbc.support.JdbcTransactionManager;
import org.springframework.orm.jpa.LocalContainerEntityManagerFactoryBean;
import org.springframework.orm.jpa.vendor.HibernateJpaVendorAdapter;

/** Which pool is pinned and chosen. That does not depend on the database, so H2 serves. */
class LockPoolTest {
    private final AnnotationConfigApplicationContext context = new AnnotationConfigApplicationContext();
    private final HikariDataSource raw = hikari();

    static class FinalClasses {
        @Bean
        DataSource byInterface() {
            return h2();
        }

        @Bean
        JdbcDataSource byClass() {
            return h2();
        }
    }

    static class Scoped {
        @Bean
        @Scope(scopeName = "refresh", proxyMode = ScopedProxyMode.TARGET_CLASS)
        HikariDataSource refreshed() {
            return hikari();
        }

        @Bean
        @Scope(scopeName = "tenant", proxyMode = ScopedProxyMode.TARGET_CLASS)
        HikariDataSource perTenant() {
            return hikari();
        }
    }

    @BeforeEach
    void pinPools() {
        context.registerBean(PoolPinning.class, () -> new PoolPinning(context.getBeanFactory()));
    }

    @AfterEach
    void close() {
        context.close();
        raw.close();
    }

    @Test
    void keepsThePoolsClassAndClosesIt() throws SQLException {
        context.registerBean("pool", HikariDataSource.class, () -> raw);
        transactionsOn(() -> bean("pool"));

        LockPool pool = start(null);

        HikariDataSource injected = context.getBean(HikariDataSource.class);
        assertLendsThePinnedConnection(pool, injected);
        assertLendsThePinnedConnection(pool, injected.unwrap(HikariDataSource.class));
        assertThat(injected.getHikariPoolMXBean().getActiveConnections()).isZero();
        context.close();
        assertThat(raw.isClosed()).isTrue();
    }

    @Test
    void pinsBeneathDelegatingDataSources() throws SQLException {
        LazyConnectionDataSourceProxy lazy = new LazyConnectionDataSourceProxy(raw);
        context.registerBean("outer", DataSource.class, () -> new TransactionAwareDataSourceProxy(lazy));
        transactionsOn(() -> bean("outer"));

        LockPool pool = start(null);

        assertThat(pool.pinning().getTargetDataSource()).isSameAs(raw);
        assertThat(bean("outer")).isExactlyInstanceOf(TransactionAwareDataSourceProxy.class);
        assertLendsThePinnedConnection(pool, bean("outer"));
    }

    @Test
    void pinsAPoolOnceWhenItAndItsWrapperAreBeans() throws SQLException {
        context.registerBean("pool", DataSource.class, () -> raw);
        primary("lazy", () -> new LazyConnectionDataSourceProxy(bean("pool")));

        LockPool pool = start(null);

        assertThat(pool.pinning().getTargetDataSource()).isSameAs(raw);
        assertLendsThePinnedConnection(pool, bean("pool"));
        assertLendsThePinnedConnection(pool, bean("lazy"));
    }

    @Test
    void locksOnTheNamedPoolBeneathARouter() throws SQLException {
        context.registerBean("writer", DataSource.class, () -> raw);
        primary("router", () -> {
            IsolationLevelDataSourceRouter router = new IsolationLevelDataSourceRouter();
            router.setTargetDataSources(Map.of("ISOLATION_SERIALIZABLE", h2()));
            router.setDefaultTargetDataSource(bean("writer"));
            return router;
        });
        transactionsOn(() -> bean("router"));

        assertLendsThePinnedConnection(start("writer"), bean("router"));
        assertThatThrownBy(() -> choose(null))
                .hasMessageContainingAll("'router' routes", "keylock.mysql.data-source", "writer");
    }

    @Test
    void usesTheApplicationsOwnPinning() {
        context.registerBean("pool", DataSource.class, () -> raw);
        primary("own", () -> new PinningDataSource(bean("pool")));
        transactionsOn(() -> bean("own"));

        LockPool pool = start(null);

        assertThat(pool.pinning()).isSameAs(bean("own"));
        assertThat(pool.pinning().getTargetDataSource()).isSameAs(raw);
    }

    @Test
    void pinsAFinalClassUnlessItIsDeclaredAsOne() throws SQLException {
        context.register(FinalClasses.class);

        assertLendsThePinnedConnection(start("byInterface"), bean("byInterface"));
        assertThat(bean("byClass")).isExactlyInstanceOf(JdbcDataSource.class);
        assertThatThrownBy(() -> choose("byClass")).hasMessageContainingAll("final class", "new PinningDataSource");
    }

    @Test
    void refusesAPoolThatPassedNoPostProcessor() {
        context.getBeanFactory().registerSingleton("readyMade", raw);

        assertThatThrownBy(() -> start(null)).hasMessageContainingAll("'readyMade'", "new PinningDataSource");
    }

    @Test
    void asksForAPoolWhenThereIsNone() {
        assertThatThrownBy(() -> start(null)).hasMessageContainingAll("there is none", "spring.datasource.url");
    }

    @Test
    void asksWhichOfSeveralPools() {
        context.registerBean("orders", DataSource.class, () -> raw);
        context.registerBean("reports", DataSource.class, LockPoolTest::h2);

        assertThat(start(" orders ").pinning().getTargetDataSource()).isSameAs(raw);
        assertThatThrownBy(() -> choose(null))
                .hasMessageContainingAll("[orders, reports]", "keylock.mysql.data-source");
        assertThatThrownBy(() -> choose("order")).hasMessageContainingAll("no DataSource bean", "[orders, reports]");
    }

    @Test
    void refusesATransactionManagerOnTheRawPool() {
        context.registerBean("pool", DataSource.class, () -> raw);
        transactionsOn(() -> new LazyConnectionDataSourceProxy(raw));

        assertThatThrownBy(() -> start("pool"))
                .hasMessageContainingAll("'transactions'", "without its pinning", "DataSource bean 'pool'");
    }

    @Test
    void refusesAnEntityManagerFactoryOnTheRawPool() {
        context.registerBean("pool", DataSource.class, () -> new PinningDataSource(raw));
        context.registerBean("entities", LocalContainerEntityManagerFactoryBean.class, () -> {
            LocalContainerEntityManagerFactoryBean factory = new LocalContainerEntityManagerFactoryBean();
            factory.setDataSource(raw);
            factory.setJpaVendorAdapter(new HibernateJpaVendorAdapter());
            factory.setPackagesToScan("io.keylock.spi");
            return factory;
        });

        assertThatThrownBy(() -> start(null)).hasMessageContainingAll("'entities'", "without its pinning");
    }

    @Test
    void acceptsAPoolThatNoTransactionUsesOnlyByName() {
        context.registerBean("locks", DataSource.class, () -> raw);
        transactionsOn(LockPoolTest::h2);

        assertThat(start("locks").beanName()).isEqualTo("locks");
        assertThatThrownBy(() -> choose(null))
                .hasMessageContainingAll("[transactions] use another pool", "keylock.mysql.data-source=locks");
    }

    @Test
    void pinsAPoolInTheRefreshScopeButInNoOther() throws SQLException {
        context.getBeanFactory().registerScope("refresh", new SimpleThreadScope());
        context.getBeanFactory().registerScope("tenant", new SimpleThreadScope());
        context.register(Scoped.class);

        assertLendsThePinnedConnection(start("refreshed"), bean("refreshed"));
        assertThatThrownBy(() -> choose("perTenant")).hasMessageContainingAll("scope", "a pool for locks alone");
        context.getBean("refreshed", HikariDataSource.class).close();
    }

    private LockPool start(String name) {
        context.refresh();
        return choose(name);
    }

    private LockPool choose(String name) {
        LockPool pool = new LockPool(context.getBeanFactory(), Backend.MYSQL, name);
        pool.requireSharedWithTransactions();
        return pool;
    }

    private void primary(String name, Supplier<DataSource> dataSource) {
        context.registerBean(name, DataSource.class, dataSource, bean -> bean.setPrimary(true));
    }

    private void transactionsOn(Supplier<DataSource> dataSource) {
        context.registerBean(
                "transactions", JdbcTransactionManager.class, () -> new JdbcTransactionManager(dataSource.get()));
    }

    private DataSource bean(String name) {
        return context.getBean(name, DataSource.class);
    }

    private static void assertLendsThePinnedConnection(LockPool pool, DataSource dataSource) throws SQLException {
        try (PinnedConnection pin = pool.pinning().pin();
                Connection lent = dataSource.getConnection()) {
            assertThat(lent.unwrap(JdbcConnection.class))
                    .isSameAs(pin.connection().unwrap(JdbcConnection.class));
        }
    }

    private static HikariDataSource hikari() {
        HikariDataSource pool = new HikariDataSource();
        pool.setJdbcUrl("jdbc:h2:mem:");
        pool.setMaximumPoolSize(2);
        return pool;
    }

    private static JdbcDataSource h2() {
        JdbcDataSource dataSource = new JdbcDataSource();
        dataSource.setURL("jdbc:h2:mem:");
        return dataSource;
    }
}
