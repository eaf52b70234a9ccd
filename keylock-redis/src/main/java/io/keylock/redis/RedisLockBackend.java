package io.keylock.redis;

import static java.util.Objects.requireNonNull;

import io.keylock.redis.Acquisition.Client;
import io.keylock.spi.Grant;
import io.keylock.spi.Intervals;
import io.keylock.spi.LockBackend;
import io.keylock.spi.LockRequest;
import java.lang.management.ManagementFactory;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.redisson.api.RedissonClient;

/**
 * Locks keys as leases on Redis or Valkey: a single server, Sentinel or a cluster. A lease renews itself while its body
 * runs, is confirmed before each commit, and comes with a {@linkplain io.keylock.KeyLockManager#fencingToken fencing
 * token}.
 *
 * <pre>{@code
 * KeyLockManager locks = new DistributedKeyLockManager(RedisLockBackend.builder(redisson).build());
 * }</pre>
 *
 * <p>Managers that share a backend exclude each other as instances do. It never closes the client: close each manager with
 * a grace period before shutting that down.
 */
public final class RedisLockBackend implements LockBackend {
    /** A shorter lease than the configured one must still outlast an ordinary pause of the JVM. */
    private static final Duration SHORTEST_ON_REQUEST = Duration.ofSeconds(3);

    private final AtomicLong acquisitions = new AtomicLong();
    private final Layout layout;
    private final Client client;
    private final LeaseRenewer renewer;

    /** For shortened leases. It looks more often, which the many usual ones need not pay for. */
    private final LeaseRenewer quickRenewer = new LeaseRenewer(SHORTEST_ON_REQUEST);

    private final Duration guardLease;
    private final Leftovers leftovers;
    private final ServerCheck check;

    private RedisLockBackend(Builder builder) {
        layout = new Layout(builder.namespace);
        guardLease = builder.guardLease;
        renewer = new LeaseRenewer(builder.lease);
        leftovers = new Leftovers(renewer::later);
        client = new Client(
                new ScriptClient(builder.redisson, builder.replicas, builder.replicaTimeout),
                new Wakeups(builder.redisson, layout.channelOf(RandomIds.next())),
                new Askers(),
                builder.lease,
                ManagementFactory.getRuntimeMXBean().getName());
        check = new ServerCheck(builder.redisson, layout, builder.replicas > 0, builder.acceptsEviction);
    }

    /** Starts a backend on a client. */
    public static Builder builder(RedissonClient redisson) {
        return new Builder(requireNonNull(redisson, "redisson"));
    }

    @Override
    public String name() {
        return "redis";
    }

    @Override
    public @Nullable Grant acquire(LockRequest request) throws Exception {
        StackRoom.forAcquisition();
        check.beforeCall();
        String key = layout.keyOf(request.key());
        Duration wanted = request.longestLease();
        Duration lease = wanted == null ? client.lease() : Collections.max(List.of(wanted, SHORTEST_ON_REQUEST));
        boolean shortened = lease.compareTo(client.lease()) < 0;
        Acquisition acquisition = new Acquisition(
                shortened ? client.withLease(lease) : client,
                key,
                request.mode(),
                acquisitions.incrementAndGet(),
                leftovers.takePlace(key));
        return new AcquireLoop(request, acquisition, shortened ? quickRenewer : renewer, leftovers).run();
    }

    @Override
    public boolean servesCalls() {
        return true;
    }

    @Override
    public boolean sharesKeys() {
        return true;
    }

    @Override
    public int mostPermits() {
        return Integer.MAX_VALUE;
    }

    @Override
    public Intervals intervals() {
        return new RedisIntervals(client.scripts(), layout, check);
    }

    @Override
    public List<Grant> acquireFree(List<LockRequest> requests) throws Exception {
        if (requests.isEmpty()) {
            return List.of();
        }
        StackRoom.forAcquisition();
        check.beforeCall();
        return new FreeKeys(requests.get(0), renewer, leftovers)
                .take(requests.stream()
                        .map(request -> new Acquisition(
                                client, layout.keyOf(request.key()), request.mode(), acquisitions.incrementAndGet(), 0))
                        .toList());
    }

    @Override
    public List<Boolean> confirmAll(List<Grant> grants) throws Exception {
        return HeldLeases.confirm(leasesOf(grants));
    }

    @Override
    public List<Boolean> releaseAll(List<Grant> grants) throws Exception {
        return HeldLeases.release(leasesOf(grants), renewer);
    }

    private static List<Lease> leasesOf(List<Grant> grants) {
        List<Lease> leases = new ArrayList<>(grants.size());
        for (Grant grant : grants) {
            leases.add(((LeasedGrant) grant).lease());
        }
        return leases;
    }

    /** Ends its threads and its subscription. They come back if another manager still needs them. */
    @Override
    public void close() {
        renewer.rest();
        quickRenewer.rest();
        client.wakeups().rest();
    }

    @Override
    public String namespace() {
        return layout.namespace();
    }

    @Override
    public Duration lease() {
        return guardLease;
    }

    @Override
    public String toString() {
        return "Redis leases of " + client.lease().toMillis()
                + " ms, shared by all instances on that server with the namespace '" + layout.namespace() + "'";
    }

    /** Collects a backend's settings. */
    public static final class Builder {
        private static final Duration SHORTEST_LEASE = Duration.ofMillis(100);
        private static final Duration LONGEST_LEASE = Duration.ofDays(1);
        private static final Pattern UNSEEN_EDGE = Pattern.compile("^[\\p{Z}\\p{Cc}\\p{Cf}]|[\\p{Z}\\p{Cc}\\p{Cf}]\\z");

        private final RedissonClient redisson;
        private String namespace = "keylock";
        private Duration lease = Duration.ofSeconds(30);
        private Duration guardLease = Duration.ofSeconds(50);
        private int replicas;
        private boolean acceptsEviction;
        private Duration replicaTimeout = Duration.ZERO;

        private Builder(RedissonClient redisson) {
            this.redisson = redisson;
        }

        /** Instances exclude each other only within one namespace, which begins every name: {@code keylock} by default. */
        public Builder namespace(String namespace) {
            if (requireNonNull(namespace, "namespace").isBlank()) {
                throw new IllegalArgumentException("A namespace must not be blank. Leave it out to use 'keylock'.");
            }
            // Stripping it would silently part this instance from running ones that kept it.
            if (UNSEEN_EDGE.matcher(namespace).find()) {
                throw new IllegalArgumentException("The namespace '" + namespace + "' begins or ends with a space or an"
                        + " invisible character, so it shares no lock with one that looks the same. Remove that"
                        + " character, on all instances at once.");
            }
            this.namespace = namespace;
            return this;
        }

        /**
         * How long a dead holder keeps its key: from 100 ms to one day, and 30 seconds by default. It does not limit
         * the body, but a holder that pauses or is cut off for over half of it may lose the lock.
         */
        public Builder lease(Duration lease) {
            if (requireNonNull(lease, "lease").compareTo(SHORTEST_LEASE) < 0 || lease.compareTo(LONGEST_LEASE) > 0) {
                throw new IllegalArgumentException("A lease lasts from 100 ms to one day, but got " + lease);
            }
            this.lease = lease;
            return this;
        }

        /**
         * How long a vanished or paused holder's transaction keeps the database's own lock for the key: from one second to
         * one day, and 50 seconds by default. Zero leaves that to the database.
         */
        public Builder guardLease(Duration guardLease) {
            if (!requireNonNull(guardLease, "guardLease").isZero()
                    && (guardLease.toSeconds() < 1 || guardLease.compareTo(LONGEST_LEASE) > 0)) {
                throw new IllegalArgumentException(
                        "A guard's lease lasts from one second to one day, or is zero, but got " + guardLease);
            }
            this.guardLease = guardLease;
            return this;
        }

        /**
         * Counts a lease as granted or extended only once so many replicas have acknowledged it: none by default.
         *
         * @param timeout for each attempt, from 1 ms; keep it below the client's response timeout
         */
        public Builder replicas(int count, Duration timeout) {
            // To Redis, a timeout of zero means for ever.
            if (count < 0 || requireNonNull(timeout, "timeout").toMillis() < 1) {
                throw new IllegalArgumentException(
                        "Waiting for replicas takes a count from 0 and a timeout from 1 ms, but got " + count + " and "
                                + timeout);
            }
            this.replicas = count;
            this.replicaTimeout = timeout;
            return this;
        }

        /**
         * Whether to run on a server whose {@code maxmemory-policy} evicts, or cannot be read: not by default. When a
         * held lock is evicted, a second instance can take its key.
         */
        public Builder acceptEviction(boolean accept) {
            this.acceptsEviction = accept;
            return this;
        }

        /**
         * Checks the client, the server and the user's rights, and returns the backend. If Redis does not answer within
         * 3 seconds it returns all the same, and checks once calls reach Redis.
         *
         * @throws io.keylock.KeyLockSetupException if locks would fail or be lost there
         */
        public RedisLockBackend build() {
            RedissonVersion.check();
            RedisLockBackend backend = new RedisLockBackend(this);
            backend.check.atStart();
            return backend;
        }
    }
}
