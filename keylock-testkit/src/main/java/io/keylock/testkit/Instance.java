package io.keylock.testkit;

import io.keylock.KeyLockManager;
import io.keylock.TransactionSection;
import java.util.function.Consumer;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.transaction.PlatformTransactionManager;
import org.springframework.transaction.TransactionStatus;
import org.springframework.transaction.annotation.Propagation;
import org.springframework.transaction.support.TransactionTemplate;

/** What one instance of an application has. */
record Instance(
        KeyLockManager locks,
        TransactionSection transactions,
        PlatformTransactionManager transactionManager,
        JdbcTemplate jdbc) {

    void inTransaction(Propagation propagation, Consumer<TransactionStatus> body) {
        TransactionTemplate template = new TransactionTemplate(transactionManager);
        template.setPropagationBehavior(propagation.value());
        template.executeWithoutResult(body);
    }
}
