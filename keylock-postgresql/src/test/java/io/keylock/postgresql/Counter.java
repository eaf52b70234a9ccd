package io.keylock.postgresql;

import jakarta.persistence.Entity;
import jakarta.persistence.Id;
import jakarta.persistence.Table;

@Entity
@Table(name = "counter")
class Counter {
    @Id
    int id;

    int amount;
}
