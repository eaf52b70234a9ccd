package io.keylock.mysql;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.keylock.mysql.Application.Access;
import io.keylock.testkit.server.MySqlServer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.function.IntConsumer;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.datasource.SingleConnectionDataSource;

/** A fresh schema with counters 0 to 3, an outside observer, and the check that nothing is left behind. */
abstract class MySqlScenario {
    static final String KEY = "order:1";
    static final String OTHER_KEY = "order:2";
    static final Duration LONG = Duration.ofSeconds(30);

    final MySqlServer server = MySqlServer.shared();
    final String schema = server.newSchema();
    final String url = server.jdbcUrl(schema);
    final ExecutorService threads = Executors.newCachedThreadPool();
    private final SingleConnectionDataSource outside =
            new SingleConnectionDataSource(url, server.username(), server.password(), true);
    final JdbcTemplate observer = new JdbcTemplate(outside);
    private final List<Application> applications = new ArrayList<>();

    @BeforeEach
    void createCounters() {
        observer.execute("create table counter (id int primary key, amount int not null)");
        observer.execute("insert into counter values (0, 0), (1, 0), (2, 0), (3, 0)");
    }

    @AfterEach
    void nothingIsLeftBehind() throws InterruptedException {
        threads.shutdownNow();
        try {
            assertThat(threads.awaitTermination(30, SECONDS)).isTrue();
            for (Application application : applications) {
                assertThat(application.locks.heldKeys()).isEmpty();
                assertThat(application.borrowed()).isZero();
            }
            until(() -> holderOf(KEY) == null && holderOf(OTHER_KEY) == null);
        } finally {
            applications.forEach(Application::close);
            outside.destroy();
        }
    }

    Application application(int poolSize) {
        return application(url, poolSize, Access.JDBC);
    }

    Application application(String url, int poolSize, Access access) {
        return application(url, poolSize, access, UnaryOperator.identity());
    }

    Application application(String url, int poolSize, Access access, UnaryOperator<MySqlLockBackend.Builder> options) {
        Application application = new Application(url, poolSize, access, options);
        applications.add(application);
        return application;
    }

    Long holderOf(String key) {
        return observer.queryForObject("select is_used_lock(?)", Long.class, nameOf(key));
    }

    void holdOutside(String key) {
        assertThat(observer.queryForObject("select get_lock(?, 0)", Integer.class, nameOf(key)))
                .isOne();
    }

    void releaseOutside(String key) {
        assertThat(observer.queryForObject("select release_lock(?)", Integer.class, nameOf(key)))
                .isOne();
    }

    void killHolderOf(String key) {
        observer.execute("kill " + holderOf(key));
        until(() -> holderOf(key) == null);
    }

    int waitingInServer() {
        return observer.queryForObject(
                "select count(*) from information_schema.processlist where db = database() and state = 'User lock'",
                Integer.class);
    }

    int committed(int id) {
        return observer.queryForObject("select amount from counter where id = ?", Integer.class, id);
    }

    void inParallel(int count, IntConsumer work) throws Exception {
        List<Future<?>> running = IntStream.range(0, count)
                .<Future<?>>mapToObj(number -> threads.submit(() -> work.accept(number)))
                .toList();
        for (Future<?> each : running) {
            each.get(60, SECONDS);
        }
    }

    static void until(Callable<Boolean> condition) {
        await().pollInSameThread()
                .pollInterval(Duration.ofMillis(2))
                .atMost(LONG)
                .until(condition);
    }

    private String nameOf(String key) {
        return new LockName(schema, key).toString();
    }
}
