package io.keylock.redis;

import jakarta.persistence.Entity;
import jakarta.persistence.Id;
import jakarta.persistence.Table;

@Entity
@Table(name = "account")
class Account {
    @Id
    int id;

    int balance;
}
