package io.keylock.torture.client;

import io.keylock.spring.KeyLocked;
import jakarta.persistence.Entity;
import jakarta.persistence.EntityManager;
import jakarta.persistence.Id;
import jakarta.persistence.PersistenceContext;
import java.util.List;
import org.springframework.transaction.annotation.Transactional;

/** Takes its locks by annotation. Its entities have no version, and are written when the transaction commits. */
class JpaBank {
    @PersistenceContext
    @SuppressWarnings("NullAway.Init")
    private EntityManager entities;

    @KeyLocked(type = "account", keys = "#transfer.accounts()")
    @Transactional
    public void transfer(Transfer transfer, Runnable beforeCommit) {
        move(transfer);
        beforeCommit.run();
    }

    @KeyLocked(type = "account", keys = "#transfer.accounts()", timeout = Transfer.HASTY_MILLIS + "ms")
    @Transactional
    public void transferHastily(Transfer transfer, Runnable beforeCommit) {
        move(transfer);
        beforeCommit.run();
    }

    private void move(Transfer transfer) {
        List<Integer> ids = transfer.accounts();
        List<Account> accounts =
                ids.stream().map(id -> entities.find(Account.class, id)).toList();
        transfer.doWork();
        Booking booking = new Booking();
        booking.id = transfer.id();
        booking.payer = transfer.from();
        booking.payee = transfer.to();
        booking.amount = transfer.amount();
        booking.payerMoves = accounts.get(ids.indexOf(transfer.from())).moves;
        booking.payeeMoves = accounts.get(ids.indexOf(transfer.to())).moves;
        entities.persist(booking);
        for (Account account : accounts) {
            account.balance += transfer.changeOf(account.id);
            account.moves++;
        }
    }

    @Entity(name = "account")
    static class Account {
        @Id
        int id;

        long balance;
        long moves;
    }

    @Entity(name = "transfer")
    static class Booking {
        @Id
        long id;

        int payer;
        int payee;
        long amount;
        long payerMoves;
        long payeeMoves;
    }
}
