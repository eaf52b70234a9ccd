package io.keylock.jdbc.transaction;

import io.keylock.spi.TransactionScope.Group;
import io.keylock.spi.TransactionScope.Participant;
import io.keylock.spi.TransactionScope.Transaction;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.springframework.transaction.support.TransactionSynchronizationUtils;

/** Lets every key that a commit depends on object to it. The flush comes first, since it may block for long. */
record CommitCheck(
        @Nullable Transaction transaction,
        Supplier<List<TransactionConnection>> connections,
        List<Participant> enlisted,
        Supplier<Collection<Participant>> watchers) {

    void run(Runnable flush, boolean flushAnyway) {
        if (flushAnyway || !checking().isEmpty()) {
            flush.run();
            // Collected again, since entity callbacks may have taken keys.
            Runnable check = () -> byGroup(checking()).forEach(Group::beforeCommit);
            connections.get().forEach(connection -> connection.beforeLastCheck(check));
            check.run();
        }
    }

    /** For a transaction that no listener announced, and so has no status to flush through. */
    void runUnannounced(boolean readOnly) {
        run(() -> flushUnless(readOnly), false);
    }

    /** For a JTA transaction, whose sessions Spring closes before it tells a listener of the commit. */
    void flushEarly(boolean readOnly, boolean flushAnyway) {
        if (flushAnyway || !checking().isEmpty()) {
            flushUnless(readOnly);
        }
    }

    static Map<Group, List<Participant>> byGroup(Collection<Participant> participants) {
        return participants.isEmpty()
                ? Map.of()
                : participants.stream()
                        .collect(Collectors.groupingBy(Participant::group, LinkedHashMap::new, Collectors.toList()));
    }

    private Set<Participant> checking() {
        Set<Participant> checking = new LinkedHashSet<>(watchers.get());
        checking.addAll(enlisted);
        checking.removeIf(participant -> !participant.checksCommit(transaction));
        return checking;
    }

    private static void flushUnless(boolean readOnly) {
        if (!readOnly) {
            PendingWrites.flush(() -> {
                TransactionSynchronizationUtils.triggerFlush();
                PersistenceContexts.flushJoined(BoundResources.all().values());
            });
        }
    }
}
