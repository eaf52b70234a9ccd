package io.keylock.torture;

import io.keylock.torture.client.Client;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** What readers and holders of permits have logged. */
final class Groups {
    private final List<Long> totals = new ArrayList<>();

    /** By how much the number of permits that are surely out changes at each time. All JVMs read one machine's clock. */
    private final Map<Long, Integer> changes = new TreeMap<>();

    private int permits;

    synchronized void addTotal(long total) {
        totals.add(total);
    }

    synchronized void addPermit(long from, long to) {
        permits++;
        changes.merge(from, 1, Integer::sum);
        changes.merge(to, -1, Integer::sum);
    }

    synchronized int totals() {
        return totals.size();
    }

    /** Accounts begin empty, and a transfer only moves money. */
    synchronized long wrongTotals() {
        return totals.stream().filter(total -> total != 0).count();
    }

    synchronized int permits() {
        return permits;
    }

    synchronized int mostPermitsOut() {
        int out = 0;
        int most = 0;
        for (int change : changes.values()) {
            out += change;
            most = Math.max(most, out);
        }
        return most;
    }

    boolean isClean() {
        return wrongTotals() == 0 && mostPermitsOut() <= Client.PERMITS;
    }
}
