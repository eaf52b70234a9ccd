package io.keylock.jdbc.bulk;

import static org.assertj.core.api.Assertions.assertThat;

import com.zaxxer.hikari.HikariDataSource;
import io.keylock.jdbc.SpringTransactionSection;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.support.JdbcTransactionManager;
import org.springframework.transaction.PlatformTransactionManager;

/** A table that can refuse a row for every reason. Subclasses point the pool at an empty database. */
abstract class BulkScenario {
    static final String INSERT = "insert into policy values (?, ?, ?, ?, ?, ?)";

    final HikariDataSource pool = new HikariDataSource();
    final JdbcTemplate jdbc = new JdbcTemplate(pool);
    final List<BulkInsertResult> reported = new CopyOnWriteArrayList<>();
    final List<Policy> sent = new CopyOnWriteArrayList<>();
    PlatformTransactionManager manager;
    SpringTransactionSection transactions;
    BulkInsertSafeExecutor executor;

    @BeforeEach
    void createTables() {
        pool.setMinimumIdle(0);
        jdbc.execute("create table note (id int primary key)");
        jdbc.execute("create table policy (id int, constraint primary_id primary key (id),"
                + " name varchar(8) not null, months tinyint,"
                + " premium decimal(4, 2), starts date, parent int, constraint lucky check (months <> 13),"
                + " constraint has_parent foreign key (parent) references policy (id))");
        use(new JdbcTransactionManager(pool));
    }

    @AfterEach
    void everyConnectionIsBack() {
        assertThat(pool.getHikariPoolMXBean().getActiveConnections()).isZero();
        pool.close();
    }

    final void use(PlatformTransactionManager transactionManager) {
        manager = transactionManager;
        transactions = new SpringTransactionSection(manager);
        executor = BulkInsertSafeExecutor.builder(pool, manager)
                .onSkipped(reported::add)
                .build();
    }

    final BulkInsertResult insert(List<Policy> rows) {
        return transactions.run(() -> executor.execute("policy", rows, this::insertAll, this::insertOne, Policy::id));
    }

    final BulkInsertResult insertFiltered(List<Policy> rows) {
        return transactions.run(() -> executor.execute("policy", rows, this::insertAll, Policy::id, Policy.FILTER));
    }

    final void insertAll(List<Policy> rows) {
        sent.addAll(rows);
        jdbc.batchUpdate(INSERT, rows.stream().map(Policy::values).toList());
    }

    final void insertOne(Policy row) {
        jdbc.update(INSERT, row.values());
    }

    final List<Map<String, Object>> table() {
        return jdbc.queryForList("select * from policy order by id");
    }

    final void empty() {
        jdbc.update("update policy set parent = null");
        jdbc.update("delete from policy");
    }
}
