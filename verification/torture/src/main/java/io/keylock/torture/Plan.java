package io.keylock.torture;

import io.keylock.torture.client.Settings;
import io.keylock.torture.client.Subject;
import java.time.Duration;

/**
 * One run. The seed fixes the faults, their lengths and each thread's transfers; not how they interleave.
 *
 * @param pace faults a minute
 * @param transfers the run goes on after the last fault until so many are acknowledged
 * @param limit no fault begins later, and a run that is cut short fails
 */
record Plan(Subject subject, Settings settings, int faults, int pace, int transfers, long seed, Duration limit) {

    /** How long the torture waits for what only the end of a lease may bring. */
    Duration patience() {
        return Waits.PATIENCE.plus(settings.longestLease().multipliedBy(2));
    }
}
