package io.keylock.testkit;

import io.keylock.KeyLockListener;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;

/** Records each request as one line, such as {@code order:1 acquired released}. */
final class Events implements KeyLockListener {
    private final List<StringBuffer> requests = new CopyOnWriteArrayList<>();

    List<String> lines() {
        return requests.stream().map(String::valueOf).toList();
    }

    @Override
    @SuppressWarnings("JdkObsolete") // Another thread reads it.
    public Request requested(String backend, String key) {
        StringBuffer line = new StringBuffer(key);
        requests.add(line);
        return new Request() {
            @Override
            public void acquired(Duration waited) {
                line.append(" acquired");
            }

            @Override
            public void refused(Refusal reason, Duration waited) {
                line.append(' ').append(reason);
            }

            @Override
            public void lost() {
                line.append(" lost");
            }

            @Override
            public void released(Duration held) {
                line.append(" released");
            }
        };
    }
}
