package io.keylock;

import io.keylock.spi.LockMode;
import java.lang.System.Logger.Level;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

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
        Heard last = null;
        for (int i = 0; i < all.size(); i++) {
            try {
                Request request = all.get(i).requested(backend, key, mode);
                if (request != null) {
                    last = new Heard(last, i, request);
                }
            } catch (Throwable thrown) {
                report(i, thrown);
            }
        }
        return last == null ? IGNORED : last;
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

    /** One listener's request, after those of the listeners before it. */
    private final class Heard implements Request {
        private final @Nullable Heard earlier;
        private final int listener;
        private final Request request;

        Heard(@Nullable Heard earlier, int listener, Request request) {
            this.earlier = earlier;
            this.listener = listener;
            this.request = request;
        }

        @Override
        public void acquired(Duration waited) {
            tell(Request::acquired, waited);
        }

        @Override
        public void refused(Refusal reason, Duration waited) {
            tell((each, time) -> each.refused(reason, time), waited);
        }

        @Override
        public void lost() {
            tell((each, none) -> each.lost(), Duration.ZERO);
        }

        @Override
        public void released(Duration held) {
            tell(Request::released, held);
        }

        private void tell(BiConsumer<Request, Duration> event, Duration time) {
            if (earlier != null) {
                earlier.tell(event, time);
            }
            try {
                event.accept(request, time);
            } catch (Throwable thrown) {
                report(listener, thrown);
            }
        }
    }
}
