package io.keylock.torture;

import io.keylock.torture.client.Client;
import io.keylock.torture.client.Settings;
import io.keylock.torture.client.Subject;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Random;
import java.util.TreeMap;

/** What goes wrong, and how often. {@link Injector} brings it about. */
enum Fault {
    KILLED_CLIENT(5, Target.PROCESS),
    SHUTDOWN_UNDER_LOAD(4, Target.PROCESS),
    PAUSE(70, Target.PROCESS),
    LONG_PAUSE(2, Target.PROCESS),
    INTERRUPTS(170, Target.CLIENT),
    INTERRUPTED_VIRTUAL_THREADS(140, Target.CLIENT),
    KILLED_CONNECTIONS(160, Target.CLIENT),
    DROPPED_LINK(60, Target.CLIENT),
    DELAYED_LINK(120, Target.LINK),
    DEAD_LINK(25, Target.LINK),
    LOST_REPLIES(50, Target.LINK),
    VANISHED_HOST(20, Target.CLIENT),
    DELAYED_COMMIT(80, Target.CLIENT),
    ABANDONED_COMMIT(80, Target.CLIENT),
    LONG_DELAYED_COMMIT(2, Target.CLIENT),
    DATABASE_RESTART(3, Target.DATABASE),
    REDIS_RESTART(4, Target.REDIS),
    SENTINEL_FAILOVER(3, Target.REDIS);

    /** What a fault has to itself while it lasts. All other faults may overlap it. */
    enum Target {
        /** Nothing. */
        CLIENT,
        PROCESS,
        LINK,
        DATABASE,
        REDIS
    }

    final Target target;

    /** In about 1,000 faults. The slow ones are rare. */
    private final int share;

    Fault(int share, Target target) {
        this.share = share;
        this.target = target;
    }

    static List<Fault> kindsOf(Plan plan) {
        return Arrays.stream(values()).filter(kind -> kind.appliesTo(plan)).toList();
    }

    /** Each kind comes at least once if there is room, and is spread over the whole run. */
    static List<Fault> schedule(Plan plan, Random random) {
        List<Fault> kinds = kindsOf(plan);
        int shares = kinds.stream().mapToInt(kind -> kind.share(plan)).sum();
        int spare = Math.max(0, plan.faults() - kinds.size());
        TreeMap<Double, Fault> places = new TreeMap<>();
        for (Fault kind : kinds) {
            long times = 1 + (long) spare * kind.share(plan) / shares;
            // Early enough to end while other faults go on.
            double span = kind.isLong() || kind == VANISHED_HOST ? 0.8 : 1;
            for (int i = 0; i < times; i++) {
                places.put(span * (i + random.nextDouble()) / times, kind);
            }
        }
        while (places.size() < plan.faults()) {
            places.put(random.nextDouble(), INTERRUPTS);
        }
        return new ArrayList<>(places.values()).subList(0, plan.faults());
    }

    /** Whether it outlasts the default leases. */
    boolean isLong() {
        return this == LONG_PAUSE || this == LONG_DELAYED_COMMIT;
    }

    boolean endsTheClient() {
        return this == KILLED_CLIENT || this == SHUTDOWN_UNDER_LOAD;
    }

    private int share(Plan plan) {
        return this == VANISHED_HOST && plan.settings() == Settings.DEFAULT ? 3 : share;
    }

    private boolean appliesTo(Plan plan) {
        if (isLong()) {
            return plan.settings() == Settings.DEFAULT && plan.subject() != Subject.MEMORY;
        }
        return this == INTERRUPTED_VIRTUAL_THREADS
                ? Client.HAS_VIRTUAL_THREADS
                : target != Target.REDIS || plan.subject().usesRedis();
    }

    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT).replace('_', ' ');
    }
}
