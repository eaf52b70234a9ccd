package io.keylock.redis;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import com.zaxxer.hikari.HikariDataSource;
import io.keylock.KeyLockManager;
import io.keylock.KeyLockTimeoutException;
import io.keylock.LockSpec;
import io.keylock.jdbc.SpringTransactionSection;
import io.keylock.testkit.server.MySqlServer;
import io.keylock.testkit.server.PgBouncer;
import io.keylock.testkit.server.PostgreSqlServer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.function.Consumer;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.support.JdbcTransactionManager;
import org.springframework.transaction.TransactionDefinition;
import org.springframework.transaction.TransactionExecution;
import org.springframework.transaction.TransactionExecutionListener;
import org.springframework.transaction.support.DefaultTransactionDefinition;

/** Leases that end between the check and the commit, on the databases that have a guard. */
class GuardsIT extends RedisScenario {
    private static final LockSpec WRITER = LockSpec.of(KEY);
    private static final Duration BRIEF = Duration.ofMillis(100);

    private final HikariDataSource pool = closeLater(new HikariDataSource());
    private final JdbcTemplate jdbc = new JdbcTemplate(pool);
    private final KeyLockManager first = direct();
    private final KeyLockManager second = direct();

    enum Database {
        MYSQL,
        POSTGRESQL,
        POSTGRESQL_REPEATABLE_READ,
        POSTGRESQL_POOLED
    }

    @ParameterizedTest
    @EnumSource
    void theNextHolderReadsOnlyAfterTheCommit(Database database) throws Exception {
        open(database);
        int deposits = 0;
        for (LockSpec spec : List.of(WRITER, WRITER.permits(1))) {
            Committing outliving = new Committing(spec, this::deposit);
            server.command("DEL", HASH);

            assertKeptOut(spec, definition -> {});
            assertKeptOut(spec, definition -> definition.setReadOnly(true));
            assertKeptOut(WRITER, definition -> {});
            Future<?> next = threads.submit(() -> call(second, spec, section(definition -> {}), this::deposit));
            until(this::isOwned);
            outliving.finish();
            next.get();

            deposits += 2;
            assertThat(balance()).isEqualTo(deposits);
        }
    }

    @ParameterizedTest
    @CsvSource({"MYSQL, 3", "POSTGRESQL, 3", "POSTGRESQL_REPEATABLE_READ, 2", "POSTGRESQL_POOLED, 2"})
    void noMoreTransactionsAreOpenThanThereArePermits(Database database, int permits) throws Exception {
        open(database);
        LockSpec spec = WRITER.permits(permits);
        List<Committing> open = new ArrayList<>();
        for (int i = 0; i < permits; i++) {
            open.add(new Committing(spec, this::balance));
        }
        server.command("DEL", HASH);

        assertKeptOut(spec, definition -> {});
        call(second, WRITER.shared(), section(definition -> {}), this::balance);
        open.remove(1).finish();
        call(second, spec, section(definition -> {}), this::deposit);

        for (Committing each : open) {
            each.finish();
        }
        assertThat(balance()).isOne();
    }

    @ParameterizedTest
    @EnumSource(names = {"MYSQL", "POSTGRESQL"})
    void aHolderTakesOneSlotHoweverManyTransactionsItNests(Database database) {
        open(database);
        LockSpec spec = WRITER.permits(2).waitAtMost(Duration.ofSeconds(5));
        SpringTransactionSection apart = section(
                definition -> definition.setPropagationBehavior(TransactionDefinition.PROPAGATION_REQUIRES_NEW));

        call(
                first,
                spec,
                apart,
                () -> apart.run(() -> {
                    balance();
                    assertThat(threads.submit(() -> call(second, spec, apart, this::deposit)))
                            .succeedsWithin(LONG);
                }));

        assertThat(balance()).isOne();
    }

    /** On PostgreSQL a guard that was taken in a transaction under way is taken again before the commit. */
    @ParameterizedTest
    @EnumSource(names = "POSTGRESQL")
    void aGuardThatIsTakenAgainKeepsItsSlot(Database database) throws Exception {
        open(database);
        LockSpec spec = WRITER.permits(2).waitAtMost(Duration.ofSeconds(5));
        Committing earlier = new Committing(spec, this::balance);
        Committing late = new Committing(section -> section.run(() -> {
            balance();
            first.call(spec, this::balance);
            earlier.finish();
        }));

        call(second, spec, section(definition -> {}), this::deposit);

        late.finish();
        assertThat(balance()).isOne();
    }

    @ParameterizedTest
    @EnumSource(names = {"MYSQL", "POSTGRESQL"})
    void holdersOfMorePermitsLeaveTheSlotsOfThoseWithFewer(Database database) {
        open(database);
        first.call(WRITER.permits(1).waitAtMost(Duration.ofSeconds(5)), () -> {
            Committing generous = new Committing(WRITER.permits(1_000_000), this::balance);
            section(definition -> {}).run(this::deposit);
            generous.finish();
            return 0;
        });

        assertThat(balance()).isOne();
    }

    /** A transaction on another thread that has passed its check, and commits when it is told to. */
    private final class Committing implements TransactionExecutionListener {
        private final CompletableFuture<Boolean> checked = new CompletableFuture<>();
        private final CompletableFuture<Boolean> told = new CompletableFuture<>();
        private final CompletableFuture<Void> caller;

        Committing(LockSpec spec, Runnable body) {
            this(section -> call(first, spec, section, body));
        }

        Committing(Consumer<SpringTransactionSection> work) {
            JdbcTransactionManager manager = new JdbcTransactionManager(pool);
            SpringTransactionSection section = new SpringTransactionSection(manager);
            // Spring tells listeners in order, so this one comes after KeyLock's.
            manager.addListener(this);
            caller = CompletableFuture.runAsync(() -> work.accept(section), threads);
            assertThat(CompletableFuture.anyOf(checked, caller)).succeedsWithin(LONG);
        }

        @Override
        public void beforeCommit(TransactionExecution transaction) {
            checked.complete(true);
            assertThat(told).succeedsWithin(LONG);
        }

        void finish() {
            told.complete(true);
            assertThat(caller).succeedsWithin(LONG);
        }
    }

    private void assertKeptOut(LockSpec spec, Consumer<DefaultTransactionDefinition> options) {
        assertThat(catchThrowable(() -> call(second, spec.waitAtMost(BRIEF), section(options), this::balance)))
                .as("%s", spec.mode())
                .isInstanceOf(KeyLockTimeoutException.class)
                .hasMessageContaining("guard");
    }

    private static void call(KeyLockManager locks, LockSpec spec, SpringTransactionSection section, Runnable body) {
        locks.call(spec, () -> {
            section.run(body);
            return 0;
        });
    }

    private SpringTransactionSection section(Consumer<DefaultTransactionDefinition> options) {
        DefaultTransactionDefinition definition = new DefaultTransactionDefinition();
        options.accept(definition);
        return new SpringTransactionSection(new JdbcTransactionManager(pool), definition);
    }

    private void open(Database database) {
        if (database == Database.MYSQL) {
            MySqlServer mysql = MySqlServer.shared();
            pool.setJdbcUrl(mysql.jdbcUrl(mysql.newSchema()));
            pool.setUsername(mysql.username());
            pool.setPassword(mysql.password());
        } else {
            PostgreSqlServer postgres = PostgreSqlServer.shared();
            String name = postgres.newDatabase();
            pool.setJdbcUrl(
                    database == Database.POSTGRESQL_POOLED
                            ? closeLater(PgBouncer.before(postgres, "transaction"))
                                    .jdbcUrl(name)
                            : postgres.jdbcUrl(name));
            pool.setUsername(postgres.username());
            pool.setPassword(postgres.password());
        }
        if (database == Database.POSTGRESQL_REPEATABLE_READ) {
            pool.setTransactionIsolation("TRANSACTION_REPEATABLE_READ");
        }
        pool.setMaximumPoolSize(5);
        jdbc.execute("create table account (id int primary key, balance int)");
        jdbc.execute("insert into account values (1, 0)");
    }

    private void deposit() {
        jdbc.update("update account set balance = ? where id = 1", balance() + 1);
    }

    private int balance() {
        return jdbc.queryForObject("select balance from account where id = 1", Integer.class);
    }
}
