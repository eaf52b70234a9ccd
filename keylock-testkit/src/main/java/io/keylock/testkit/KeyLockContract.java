package io.keylock.testkit;

import io.keylock.KeyLockManager;
import io.keylock.KeyLockSettings;
import io.keylock.TransactionSection;
import java.util.concurrent.TimeUnit;
import javax.sql.DataSource;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;
import org.springframework.jdbc.support.JdbcTransactionManager;
import org.springframework.transaction.PlatformTransactionManager;

/**
 * The promises that every backend keeps, as JUnit Jupiter tests. A backend for one JVM joins by extending this class, and one that several share by extending {@link DistributedKeyLockContract}:
 *
 * <pre>{@code
 * class MyBackendContractTest extends KeyLockContract {
 *     protected KeyLockManager newManager(KeyLockSettings settings, DataSource dataSource) {
 *         return myManager(settings);
 *     }
 *     protected DataSource dataSource() {
 *         return POOL;
 *     }
 *     protected TransactionSection newTransactionSection(PlatformTransactionManager transactionManager) {
 *         return new SpringTransactionSection(transactionManager);
 *     }
 * }
 * }</pre>
 *
 * <p>Each test plays two instances of an application against each other, here on one new manager. The methods below are
 * called after the subclass's {@code @BeforeEach} methods and before its {@code @AfterEach} methods. After each test
 * the contract checks that no key is held, closes the managers, waits for the threads named {@code keylock-*} that
 * began during the test to end, and calls {@link #assertNothingLeftInBackend()}.
 *
 * <p>{@code keylock-jdbc} must be on the test class path, since it tells a manager of Spring's transactions. The tests
 * share keys and a table, so two contracts must not run on one server at the same time.
 */
@Timeout(value = 2, unit = TimeUnit.MINUTES)
@Execution(ExecutionMode.SAME_THREAD)
@ExtendWith(StageExtension.class)
public abstract class KeyLockContract
        implements Exact,
                HeldUntilTheTransactionEnds,
                NeverUnlocked,
                EveryWaitEnds,
                NothingIsLeftBehind,
                TheOutcomeIsTheTruth,
                ReentrantPerThread,
                DeadlocksEndAtOnce,
                ErrorsExplainThemselves,
                ListenersAreTold,
                ClosesGracefully {

    /** For subclasses. */
    protected KeyLockContract() {}

    /**
     * Creates the manager of one instance. The contract closes it.
     *
     * @param dataSource that instance's data source, for a backend that keeps its locks there
     */
    protected abstract KeyLockManager newManager(KeyLockSettings settings, DataSource dataSource);

    /**
     * The first instance's database, such as H2 or MySQL, with room for 10 connections. The contract creates the table
     * {@code keylock_contract_counter} in it, and does not close it.
     */
    protected abstract DataSource dataSource();

    /** Creates the transaction manager of one instance: Spring's for JDBC, unless overridden. */
    protected PlatformTransactionManager newTransactionManager(DataSource dataSource) {
        return new JdbcTransactionManager(dataSource);
    }

    /** Creates the transaction section of one instance, which joins an open transaction or else starts one. */
    protected abstract TransactionSection newTransactionSection(PlatformTransactionManager transactionManager);

    /**
     * Fails if the backend still has something of the test that just ran, such as a server lock or a borrowed
     * connection. It is called again for some seconds while it throws {@link AssertionError}, so a backend may clean up
     * in the background.
     */
    protected void assertNothingLeftInBackend() {}
}
