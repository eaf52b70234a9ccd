package io.keylock.postgresql;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.zaxxer.hikari.HikariDataSource;
import io.keylock.DistributedKeyLockManager;
import io.keylock.EarlierReads;
import io.keylock.KeyLockManager;
import io.keylock.KeyLockSettings;
import io.keylock.jdbc.KeyLockTransactionListener;
import io.keylock.jdbc.PinningDataSource;
import io.keylock.jdbc.transaction.GuardName;
import io.keylock.postgresql.PostgreSqlLockBackend.Pooler;
import io.keylock.testkit.server.PostgreSqlServer;
import jakarta.persistence.EntityManagerFactory;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.function.Consumer;
import javax.sql.DataSource;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.datasource.SingleConnectionDataSource;
import org.springframework.jdbc.support.JdbcTransactionManager;
import org.springframework.orm.jpa.JpaTransactionManager;
import org.springframework.orm.jpa.LocalContainerEntityManagerFactoryBean;
import org.springframework.orm.jpa.SharedEntityManagerCreator;
import org.springframework.orm.jpa.persistenceunit.PersistenceManagedTypes;
import org.springframework.orm.jpa.vendor.HibernateJpaVendorAdapter;
import org.springframework.transaction.PlatformTransactionManager;
import org.springframework.transaction.support.TransactionTemplate;

/** A counter, an outside observer, and the check that no lock or connection is left behind. */
abstract class Scenario {
    static final String KEY = "order:1";
    static final String OTHER_KEY = "order:2";
    static final Duration LONG = Duration.ofSeconds(30);
    static final PostgreSqlServer SERVER = PostgreSqlServer.shared();
    static final String DATABASE = SERVER.newDatabase();
    static final String URL = SERVER.jdbcUrl(DATABASE);

    final ExecutorService threads = Executors.newCachedThreadPool();
    private final SingleConnectionDataSource outside = new SingleConnectionDataSource(
            URL + "&ApplicationName=the observer", SERVER.username(), SERVER.password(), true);
    final JdbcTemplate observer = new JdbcTemplate(outside);
    private final List<Application> applications = new ArrayList<>();

    /** One instance, with a pool of one unless that is changed. */
    final class Application {
        final HikariDataSource pool;
        final PinningDataSource dataSource;
        final JdbcTemplate jdbc;
        final PostgreSqlLockBackend backend;
        final KeyLockManager locks;
        final TransactionTemplate transactions;
        private EntityManagerFactory factory;

        Application(String url, Pooler pooler, Consumer<HikariDataSource> options) {
            pool = pool(url);
            pool.setMaximumPoolSize(1);
            options.accept(pool);
            dataSource = new PinningDataSource(pool);
            jdbc = new JdbcTemplate(dataSource);
            backend = PostgreSqlLockBackend.builder(dataSource).pooler(pooler).build();
            locks = new DistributedKeyLockManager(
                    backend,
                    KeyLockSettings.builder().earlierReads(EarlierReads.ALLOW).build());
            transactions = new TransactionTemplate(followed(new JdbcTransactionManager(dataSource)));
            applications.add(this);
        }

        void useJpa() {
            factory = entityManagerFactory(dataSource);
            transactions.setTransactionManager(followed(new JpaTransactionManager(factory)));
        }

        void inTransaction(Runnable work) {
            transactions.executeWithoutResult(status -> work.run());
        }

        /** Read, then write, so that a missing lock loses updates. */
        void increment() {
            if (factory == null) {
                jdbc.update(
                        "update counter set amount = ?",
                        jdbc.queryForObject("select amount from counter", int.class) + 1);
            } else {
                SharedEntityManagerCreator.createSharedEntityManager(factory).find(Counter.class, 0).amount++;
            }
        }

        String show(String setting) {
            return jdbc.queryForObject("show " + setting, String.class);
        }
    }

    @BeforeEach
    void createCounter() {
        observer.execute("drop table if exists counter; create table counter (id int primary key, amount int not null);"
                + " insert into counter values (0, 0)");
    }

    @AfterEach
    void nothingIsLeftBehind() throws InterruptedException {
        threads.shutdownNow();
        try {
            assertThat(threads.awaitTermination(30, SECONDS)).isTrue();
            observer.execute("select pg_advisory_unlock_all()");
            until(() -> locks(true) == 0);
            for (Application each : applications) {
                assertThat(each.locks.heldKeys()).isEmpty();
                assertThat(
                                each.pool.isRunning()
                                        ? each.pool.getHikariPoolMXBean().getActiveConnections()
                                        : 0)
                        .isZero();
            }
        } finally {
            for (Application each : applications) {
                each.locks.close();
                if (each.factory != null) {
                    each.factory.close();
                }
                each.pool.close();
            }
            outside.destroy();
        }
    }

    Application application(String url, Pooler pooler) {
        return new Application(url, pooler, pool -> {});
    }

    Application application() {
        return application(URL, Pooler.NONE);
    }

    /** 400 increments by two instances, at a level of isolation, with the key around the transaction or inside it. */
    void assertIncrementsAreExact(String url, Pooler pooler, String level, boolean keyFirst, String access)
            throws Exception {
        List<Future<?>> running = new ArrayList<>();
        for (int instance = 0; instance < 2; instance++) {
            Application application = new Application(url, pooler, pool -> {
                pool.setAutoCommit(!access.equals("no autocommit"));
                if (access.equals("pool's level")) {
                    pool.setTransactionIsolation("TRANSACTION_" + level);
                }
            });
            if (access.equals("jpa")) {
                application.useJpa();
            }
            if (!access.equals("pool's level")) {
                application.transactions.setIsolationLevelName("ISOLATION_" + level);
            }
            Runnable call = keyFirst
                    ? () -> application.locks.run(KEY, () -> application.inTransaction(application::increment))
                    : () -> application.inTransaction(() -> application.locks.run(KEY, application::increment));
            running.add(threads.submit(() -> {
                for (int i = 0; i < 200; i++) {
                    call.run();
                }
            }));
        }
        for (Future<?> each : running) {
            each.get(60, SECONDS);
        }
        assertThat(committed()).isEqualTo(400);
    }

    void holdOutside(long number) {
        observer.execute("select pg_advisory_lock(" + number + ")");
    }

    int locks(boolean granted) {
        return observer.queryForObject(
                "select count(*) from pg_locks where locktype = 'advisory' and granted = ?", int.class, granted);
    }

    int mostLocks() {
        return observer.queryForObject(
                "select current_setting('max_locks_per_transaction')::int * current_setting('max_connections')::int * 3 / 4",
                int.class);
    }

    int committed() {
        return observer.queryForObject("select amount from counter", int.class);
    }

    /** As under Boot. Without the listener a commit guard is taken too, which could hide a fault of the lock. */
    private static PlatformTransactionManager followed(PlatformTransactionManager manager) {
        KeyLockTransactionListener.addTo(manager);
        return manager;
    }

    static AdvisoryLock lockOf(String key) {
        return AdvisoryLock.of("", key, GuardName.of(DATABASE, "", key));
    }

    static HikariDataSource pool(String url) {
        HikariDataSource pool = new HikariDataSource();
        pool.setJdbcUrl(url);
        pool.setUsername(SERVER.username());
        pool.setPassword(SERVER.password());
        pool.setConnectionTimeout(5_000);
        return pool;
    }

    static EntityManagerFactory entityManagerFactory(DataSource dataSource) {
        LocalContainerEntityManagerFactoryBean bean = new LocalContainerEntityManagerFactoryBean();
        bean.setDataSource(dataSource);
        bean.setJpaVendorAdapter(new HibernateJpaVendorAdapter());
        bean.setManagedTypes(PersistenceManagedTypes.of(Counter.class.getName()));
        bean.afterPropertiesSet();
        return bean.getObject();
    }

    static void until(Callable<Boolean> condition) {
        await().pollInSameThread()
                .pollInterval(Duration.ofMillis(2))
                .atMost(LONG)
                .until(condition);
    }
}
