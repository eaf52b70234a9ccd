package io.keylock.jdbc;

import jakarta.persistence.Entity;
import jakarta.persistence.Id;

/** A row for tests to increment. */
@Entity
public class Counter {
    @Id
    int id;

    int amount;

    public void increment() {
        amount++;
    }
}
