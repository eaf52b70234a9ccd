package io.keylock;

import io.keylock.spi.Grant;
import java.lang.System.Logger.Level;
import java.util.List;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;

/** A backend's grant while one hold has it, and what is known of whether its lock has stood. A loss is final. */
final class HeldGrant {

    private final BackendHealth health;
    private Grant grant;
    private volatile boolean lost;
    private @Nullable Exception lossCause;
    private boolean committed;
    private boolean givenBack;

    HeldGrant(Grant grant, BackendHealth health) {
        this.grant = grant;
        this.health = health;
    }

    /** Asks whether the locks have stood, and marks those that have not. A failure to tell is the loss of all. */
    static void ask(List<HeldGrant> all, Callable<List<Boolean>> stood) {
        // With the flag set, clients refuse to send, and a virtual thread's socket closes.
        boolean interrupted = Thread.interrupted();
        try {
            List<Boolean> answers = all.isEmpty() ? List.of() : stood.call();
            for (int i = 0; i < all.size(); i++) {
                if (!answers.get(i)) {
                    all.get(i).lost = true;
                }
            }
        } catch (Exception trouble) {
            interrupted |= trouble instanceof InterruptedException;
            for (HeldGrant each : all) {
                each.lossCause = trouble;
                each.lost = true;
            }
        } finally {
            if (interrupted) {
                Thread.currentThread().interrupt();
            }
        }
    }

    /** As {@link #ask}, by the call that releases them. */
    static void giveBack(List<HeldGrant> all, Callable<List<Boolean>> stood) {
        for (HeldGrant each : all) {
            each.givenBack = true;
            each.health.expectAnswer();
        }
        Exception earlier = all.get(0).lossCause;
        ask(all, stood);
        boolean answered = all.get(0).lossCause == earlier;
        for (HeldGrant each : all) {
            if (answered) {
                each.health.answered();
            } else {
                each.health.failed();
            }
        }
    }

    void confirm() {
        if (!lost) {
            ask(List.of(this), () -> List.of(grant.confirm()));
        }
    }

    /** Unless it has been given back with others. */
    void giveBack() {
        if (!givenBack) {
            giveBack(List.of(this), () -> List.of(grant.release()));
        }
    }

    /** The next holder's grant, or null. If nobody takes it, it is still this one's to give back. */
    @Nullable
    Grant passOn(String backend) {
        Grant next;
        try {
            next = lost || givenBack ? null : grant.passOn();
        } catch (Throwable trouble) {
            Messages.log(
                    Level.WARNING,
                    "The " + backend + " backend threw " + trouble.getClass().getName()
                            + " from passOn, so the key is released instead.",
                    null);
            return null;
        }
        if (next == null) {
            return null;
        }
        grant = next;
        // No commit has checked it, and no release will.
        if (!committed) {
            confirm();
        }
        return lost ? null : next;
    }

    Grant grant() {
        return grant;
    }

    void committed() {
        committed = true;
    }

    boolean hasCommitted() {
        return committed;
    }

    boolean isLost() {
        return lost;
    }

    @Nullable
    Exception lossCause() {
        return lossCause;
    }
}
