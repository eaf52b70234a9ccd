package io.keylock.examples.nightlysync.sync;

import io.keylock.examples.nightlysync.insurer.InsurerClient;
import io.keylock.examples.nightlysync.insurer.Snapshot;
import io.keylock.spring.KeyLocked;
import org.springframework.stereotype.Service;

/** Keeps to the number of calls that each insurer allows at once, among all instances. */
@Service
class InsurerCalls {
    private final InsurerClient api;

    InsurerCalls(InsurerClient api) {
        this.api = api;
    }

    /** On MySQL and PostgreSQL a permit holds a connection, so all insurers' permits must fit in the pool. */
    @KeyLocked(type = KeyLockType.INSURER, key = "#insurer", permits = "${insurer.most-calls}", timeout = "5m")
    public Snapshot fetch(int insurer, long scheduleId) {
        return api.fetch(scheduleId);
    }
}
