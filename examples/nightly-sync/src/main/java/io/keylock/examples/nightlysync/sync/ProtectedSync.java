package io.keylock.examples.nightlysync.sync;

import io.keylock.examples.nightlysync.insurer.Contract;
import io.keylock.examples.nightlysync.insurer.Snapshot;
import io.keylock.jdbc.bulk.BulkInsertResult;
import io.keylock.jdbc.bulk.BulkInsertSafeExecutor;
import io.keylock.jdbc.bulk.PreFilter;
import io.keylock.spring.KeyLocked;
import java.util.Optional;
import org.springframework.stereotype.Service;
import org.springframework.transaction.annotation.Transactional;

/** Replaces one customer's rows with what was fetched beforehand. */
@Service
class ProtectedSync {
    @SuppressWarnings("NullAway") // On JDK 17 it cannot see, across jars, that a column's value may be null.
    private static final PreFilter<Contract> FILTER = PreFilter.<Contract>forTable("keylock_demo_contract")
            .column("product", Contract::product)
            .column("premium", Contract::premium);

    private final ContractTables tables;
    private final BulkInsertSafeExecutor bulk;
    private final Tally tally;

    ProtectedSync(ContractTables tables, BulkInsertSafeExecutor bulk, Tally tally) {
        this.tables = tables;
        this.bulk = bulk;
        this.tally = tally;
    }

    /**
     * The lock keeps overlapping runs off one customer. Different customers still deadlock on MySQL, where a delete
     * locks the gap that a neighbour inserts into, and the retry answers that.
     *
     * @return empty if another run has stored a later answer meanwhile
     */
    @KeyLocked(type = KeyLockType.USER_CONSENT_ID, key = "#userConsentScheduleId", maxAttempts = 10)
    @Transactional
    public Optional<BulkInsertResult> replace(long userConsentScheduleId, Snapshot snapshot) {
        return tally.attempt(() -> {
            if (tables.revision(userConsentScheduleId) > snapshot.revision()) {
                return Optional.empty();
            }
            tables.delete(userConsentScheduleId);
            BulkInsertResult result = bulk.execute(
                    "contract",
                    snapshot.contracts(),
                    rows -> tables.insert(userConsentScheduleId, rows),
                    Contract::number,
                    FILTER);
            tables.setRevision(userConsentScheduleId, snapshot.revision());
            return Optional.of(result);
        });
    }
}
