package io.keylock.testkit;

import static org.junit.jupiter.api.Assertions.assertEquals;

import java.util.Objects;
import org.springframework.jdbc.core.JdbcTemplate;

/** A row that is read and then written with no row lock, so that it loses updates unless the key protects it. */
final class Counter {
    private final Instance home;

    Counter(Instance home) {
        this.home = home;
        JdbcTemplate jdbc = home.jdbc();
        jdbc.execute("CREATE TABLE IF NOT EXISTS keylock_contract_counter (id INT PRIMARY KEY, amount INT NOT NULL)");
        home.transactions().run(() -> {
            jdbc.update("DELETE FROM keylock_contract_counter");
            jdbc.update("INSERT INTO keylock_contract_counter (id, amount) VALUES (1, 0)");
        });
    }

    void increment(Instance instance) {
        write(instance, read(instance) + 1);
    }

    void write(Instance instance, int amount) {
        instance.jdbc().update("UPDATE keylock_contract_counter SET amount = ? WHERE id = 1", amount);
    }

    int read(Instance instance) {
        return Objects.requireNonNull(instance.jdbc()
                .queryForObject("SELECT amount FROM keylock_contract_counter WHERE id = 1", Integer.class));
    }

    void assertIs(int expected) {
        assertEquals(expected, read(home), "The counter in the database");
    }
}
