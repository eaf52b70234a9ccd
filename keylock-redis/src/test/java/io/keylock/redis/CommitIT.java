package io.keylock.redis;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.keylock.KeyLockLostException;
import io.keylock.KeyLockManager;
import io.keylock.TransactionSection;
import io.keylock.jdbc.SpringTransactionSection;
import jakarta.persistence.EntityManager;
import jakarta.persistence.EntityManagerFactory;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.function.Consumer;
import javax.sql.DataSource;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.datasource.DriverManagerDataSource;
import org.springframework.jdbc.support.JdbcTransactionManager;
import org.springframework.orm.jpa.JpaTransactionManager;
import org.springframework.orm.jpa.LocalContainerEntityManagerFactoryBean;
import org.springframework.orm.jpa.SharedEntityManagerCreator;
import org.springframework.orm.jpa.persistenceunit.PersistenceManagedTypes;
import org.springframework.orm.jpa.vendor.HibernateJpaVendorAdapter;
import org.springframework.transaction.TransactionExecution;
import org.springframework.transaction.TransactionExecutionListener;

class CommitIT extends RedisScenario {
    private final DataSource database =
            new DriverManagerDataSource("jdbc:h2:mem:" + UUID.randomUUID() + ";DB_CLOSE_DELAY=-1;LOCK_TIMEOUT=30000");
    private final JdbcTemplate jdbc = new JdbcTemplate(database);

    enum Fault {
        DELETED_KEY,
        RESTART,
        LEASE_RAN_OUT
    }

    @BeforeEach
    void createAccount() {
        jdbc.execute("create table account (id int primary key, balance int, fence bigint)");
        jdbc.execute("insert into account values (1, 0, 0)");
    }

    @ParameterizedTest
    @CsvSource({
        "DELETED_KEY, false", "RESTART, false", "LEASE_RAN_OUT, false",
        "DELETED_KEY, true", "RESTART, true", "LEASE_RAN_OUT, true"
    })
    void aLostLockRollsTheTransactionBack(Fault fault, boolean jpa) {
        KeyLockManager locks = linked(fault == Fault.LEASE_RAN_OUT ? SHORT_LEASE : LONG);
        EntityManagerFactory factory = jpa ? entityManagerFactory() : null;
        TransactionSection transactions = new SpringTransactionSection(
                jpa ? new JpaTransactionManager(factory) : new JdbcTransactionManager(database));

        assertThatThrownBy(() -> locks.run(
                        KEY,
                        () -> transactions.run(() -> {
                            if (jpa) {
                                entities(factory).find(Account.class, 1).balance++;
                            } else {
                                deposit();
                            }
                            suffer(fault);
                        })))
                .isInstanceOf(KeyLockLostException.class);

        assertThat(balance()).isZero();
    }

    @Test
    void theCheckComesAfterTheFlush() {
        KeyLockManager locks = direct();
        EntityManagerFactory factory = entityManagerFactory();
        TransactionSection transactions = new SpringTransactionSection(new JpaTransactionManager(factory));
        Future<?> caller = new SpringTransactionSection(new JdbcTransactionManager(database)).run(() -> {
            jdbc.queryForList("select * from account for update");
            Future<?> started = threads.submit(() -> locks.run(
                    KEY, () -> transactions.run(() -> entities(factory).find(Account.class, 1).balance++)));
            until(this::aStatementIsBlocked);
            server.command("DEL", HASH);
            return started;
        });

        assertThatThrownBy(caller::get).hasCauseInstanceOf(KeyLockLostException.class);
        assertThat(balance()).isZero();
    }

    @Test
    void withoutFencingALossBetweenCheckAndCommitLosesAnUpdate() throws Exception {
        loseTheLockBetweenCheckAndCommit(locks -> deposit());

        assertThat(balance()).isOne();
    }

    @Test
    void stampingTheTokenBeforeReadingClosesThatGap() throws Exception {
        loseTheLockBetweenCheckAndCommit(locks -> {
            stamp(locks, KEY, 1);
            deposit();
        });

        assertThat(balance()).isEqualTo(2);
    }

    @Test
    void aStaleHoldersStampIsRefused() {
        KeyLockManager stale = direct();
        KeyLockManager next = direct();

        assertThatThrownBy(() -> stale.run(KEY, () -> {
                    server.command("DEL", HASH);
                    next.run(KEY, () -> stamp(next, KEY, 1));
                    stamp(stale, KEY, 1);
                }))
                .hasMessage("A later holder has written to this account");
    }

    /** The recipe in the manual. */
    private void stamp(KeyLockManager locks, String key, int id) {
        long token = locks.fencingToken(key).orElseThrow();
        jdbc.update("update account set fence = greatest(fence, ?) where id = ?", token, id);
        if (jdbc.queryForObject("select fence from account where id = ?", Long.class, id) != token) {
            throw new KeyLockLostException("A later holder has written to this account");
        }
    }

    private void loseTheLockBetweenCheckAndCommit(Consumer<KeyLockManager> work) throws Exception {
        KeyLockManager first = direct();
        KeyLockManager second = direct();
        JdbcTransactionManager pausing = new JdbcTransactionManager(database);
        TransactionSection transactions = new SpringTransactionSection(pausing);
        CompletableFuture<Future<?>> rival = new CompletableFuture<>();
        pausing.addListener(new TransactionExecutionListener() {
            @Override
            public void beforeCommit(TransactionExecution transaction) {
                if (!rival.isDone()) {
                    server.command("DEL", HASH);
                    rival.complete(threads.submit(
                            () -> second.run(KEY, () -> transactions.run(() -> work.accept(second)))));
                    until(CommitIT.this::aStatementIsBlocked);
                }
            }
        });

        first.run(KEY, () -> transactions.run(() -> work.accept(first)));
        rival.get().get();
    }

    private void suffer(Fault fault) {
        switch (fault) {
            case DELETED_KEY -> server.command("DEL", HASH);
            case RESTART -> {
                server.kill();
                server.restart();
            }
            case LEASE_RAN_OUT -> {
                link.blackHole();
                KeyLockManager rival = direct();
                CompletableFuture.supplyAsync(() -> token(rival), threads).join();
                link.heal();
                link.dropConnections();
            }
        }
    }

    private boolean aStatementIsBlocked() {
        return !jdbc.queryForList("select 1 from information_schema.sessions where blocker_id is not null")
                .isEmpty();
    }

    private void deposit() {
        jdbc.update("update account set balance = ? where id = 1", balance() + 1);
    }

    private int balance() {
        return jdbc.queryForObject("select balance from account where id = 1", Integer.class);
    }

    private static EntityManager entities(EntityManagerFactory factory) {
        return SharedEntityManagerCreator.createSharedEntityManager(factory);
    }

    private EntityManagerFactory entityManagerFactory() {
        LocalContainerEntityManagerFactoryBean bean = new LocalContainerEntityManagerFactoryBean();
        bean.setDataSource(database);
        bean.setJpaVendorAdapter(new HibernateJpaVendorAdapter());
        bean.setManagedTypes(PersistenceManagedTypes.of(Account.class.getName()));
        bean.afterPropertiesSet();
        return closeLater(bean.getObject());
    }
}
