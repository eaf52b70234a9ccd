package io.keylock;

import io.keylock.spi.LockMode;
import java.lang.System.Logger.Level;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;

/** Several listeners as one that never throws. It catches errors too, since one that got out would leak a lock. */
final class Listeners implements KeyLockListener {
    private static final Request IGNORED = new Request() {};

    private final List<KeyLockListener> all;
    private final boolean masksKeys;
    private final Set<Class<?>> haveThrown = ConcurrentHashMap.newKeySet();

    Listeners(List<KeyLockListener> all, boolean masksKeys) {
        this.all = List.copyOf(all);
        this.masksKeys = masksKeys;
    }

    boolean isEmpty() {
        return all.isEmpty();
    }

    @Override
    public Request requested(String backend, String key) {
        return requested(backend, key, LockMode.EXCLUSIVE);
    }

    @Override
    public Request requested(String backend, String key, LockMode mode) {
        Request[] requests = new Request[all.size()];
        for (int i = 0; i < requests.length; i++) {
            try {
                requests[i] = Objects.requireNonNullElse(all.get(i).requested(backend, key, mode), IGNORED);
            } catch (Throwable thrown) {
                requests[i] = IGNORED;
                report(i, thrown);
            }
        }
        return new Requests(requests);
    }

    @Override
    public void retrying(String backend, String type, Throwable failure) {
        tellAll(listener -> listener.retrying(backend, type, failure));
    }

    @Override
    public void skipped(String backend, String type) {
        tellAll(listener -> listener.skipped(backend, type));
    }

    private void tellAll(Consumer<KeyLockListener> event) {
        for (int i = 0; i < all.size(); i++) {
            try {
                event.accept(all.get(i));
            } catch (Throwable thrown) {
                report(i, thrown);
            }
        }
    }

    private void report(int index, Throwable thrown) {
        Class<?> listener = all.get(index).getClass();
        if (haveThrown.add(listener)) {
            // Its message may quote the key.
            Messages.log(
                    Level.WARNING,
                    "The KeyLockListener " + listener.getName() + " threw "
                            + thrown.getClass().getName() + ". Locking is not affected, and this is logged once.",
                    masksKeys ? new StackTrace("Where it was thrown", thrown.getStackTrace()) : thrown);
        }
    }

    private final class Requests implements Request {
        private final Request[] requests;

        Requests(Request[] requests) {
            this.requests = requests;
        }

        @Override
        public void acquired(Duration waited) {
            tell(request -> request.acquired(waited));
        }

        @Override
        public void refused(Refusal reason, Duration waited) {
            tell(request -> request.refused(reason, waited));
        }

        @Override
        public void lost() {
            tell(Request::lost);
        }

        @Override
        public void released(Duration held) {
            tell(request -> request.released(held));
        }

        private void tell(Consumer<Request> event) {
            for (int i = 0; i < requests.length; i++) {
                try {
                    event.accept(requests[i]);
                } catch (Throwable thrown) {
                    report(i, thrown);
                }
            }
        }
    }
}
