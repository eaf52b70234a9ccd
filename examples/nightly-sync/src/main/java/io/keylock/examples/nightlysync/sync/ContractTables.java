package io.keylock.examples.nightlysync.sync;

import static java.util.Objects.requireNonNull;

import io.keylock.examples.nightlysync.insurer.Contract;
import java.util.List;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.stereotype.Repository;

/** The SQL that both jobs use. */
@Repository
class ContractTables {
    private final JdbcTemplate jdbc;

    ContractTables(JdbcTemplate jdbc) {
        this.jdbc = jdbc;
    }

    List<Long> scheduleIds(int partition, int partitions) {
        return jdbc.queryForList(
                "SELECT id FROM keylock_demo_consent_schedule WHERE MOD(id, ?) = ? ORDER BY id",
                Long.class,
                partitions,
                partition);
    }

    long revision(long scheduleId) {
        return requireNonNull(jdbc.queryForObject(
                "SELECT revision FROM keylock_demo_consent_schedule WHERE id = ?", Long.class, scheduleId));
    }

    void setRevision(long scheduleId, long revision) {
        jdbc.update("UPDATE keylock_demo_consent_schedule SET revision = ? WHERE id = ?", revision, scheduleId);
    }

    void delete(long scheduleId) {
        jdbc.update("DELETE FROM keylock_demo_contract WHERE schedule_id = ?", scheduleId);
    }

    void insert(long scheduleId, List<Contract> contracts) {
        jdbc.batchUpdate(
                "INSERT INTO keylock_demo_contract (schedule_id, number, insurer, product, premium, starts_on)"
                        + " VALUES (?, ?, ?, ?, ?, ?)",
                contracts,
                contracts.size(),
                (statement, contract) -> {
                    statement.setLong(1, scheduleId);
                    statement.setString(2, contract.number());
                    statement.setString(3, contract.insurer());
                    statement.setString(4, contract.product());
                    statement.setLong(5, contract.premium());
                    statement.setString(6, contract.startsOn());
                });
    }
}
