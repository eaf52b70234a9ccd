package io.keylock.spring.boot.settings;

import io.keylock.EarlierReads;
import io.keylock.KeyLockSettings;
import java.time.Duration;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.context.properties.ConfigurationProperties;
import org.springframework.boot.context.properties.bind.DefaultValue;
import org.springframework.boot.context.properties.source.InvalidConfigurationPropertyValueException;

/**
 * The {@code keylock.*} properties. An IDE shows the texts below as they stand, so they have no markup.
 *
 * @param backend Where locks are kept. By default in the backend whose module is on the class path, and with none in
 *     memory, where they hold within this JVM only.
 * @param waitTimeout How long a call that names no timeout of its own waits for its key. Zero asks once.
 * @param earlierReads What happens when a key is first taken after its transaction or persistence context may already
 *     have read data.
 * @param shutdownTimeout How long shutdown waits for the holders of keys to finish.
 * @param longHoldThreshold A key held for longer is logged with its waiters and its holder's stack. Zero turns that off.
 * @param maskKeys Whether logs, exceptions and the endpoint show a key's type and a hash in place of the key.
 * @param metrics Settings of the metrics and traces.
 * @param mysql Settings of the mysql backend.
 * @param postgresql Settings of the postgresql backend.
 * @param redis Settings of the redis backend.
 */
@ConfigurationProperties("keylock")
public record KeyLockProperties(
        @Nullable String backend,
        @DefaultValue("10s") Duration waitTimeout,
        @DefaultValue("guard") EarlierReads earlierReads,
        @DefaultValue("30s") Duration shutdownTimeout,
        @DefaultValue("20s") Duration longHoldThreshold,
        @DefaultValue("false") boolean maskKeys,
        @DefaultValue Metrics metrics,
        @DefaultValue MySql mysql,
        @DefaultValue PostgreSql postgresql,
        @DefaultValue Redis redis) {

    /**
     * The {@code keylock.metrics.*} properties.
     *
     * @param maxTypes How many key types are tagged by name. Further ones are tagged as "other".
     */
    public record Metrics(@DefaultValue("100") int maxTypes) {
        public Metrics {
            if (maxTypes < 0) {
                throw new InvalidConfigurationPropertyValueException(
                        "keylock.metrics.max-types", maxTypes, "Give a number of zero or more.");
            }
        }
    }

    /**
     * The {@code keylock.mysql.*} properties.
     *
     * @param namespace Instances exclude each other only within one namespace. By default it is the pool's schema.
     * @param waitingConnections How many connections the threads that wait for other instances' keys may occupy.
     * @param callConnections How many connections asynchronous calls may keep for their keys. By default half the pool.
     * @param lease How long the key of a vanished or paused holder stays taken. A living holder keeps it. 0 leaves that to wait_timeout.
     * @param dataSource Name of the DataSource bean whose connections hold the locks. By default the only or primary one.
     */
    public record MySql(
            @Nullable String namespace,
            @DefaultValue("1") int waitingConnections,
            @Nullable Integer callConnections,
            @DefaultValue("50s") Duration lease,
            @Nullable String dataSource) {
        public MySql {
            requireSessionSettings("keylock.mysql.", namespace, waitingConnections, callConnections, lease);
        }
    }

    /**
     * The {@code keylock.postgresql.*} properties.
     *
     * @param namespace Instances exclude each other only within one database and one namespace.
     * @param waitingConnections How many connections the threads that wait for other instances' keys may occupy.
     * @param callConnections How many connections asynchronous calls may keep for their keys. By default half the pool.
     * @param lease How long the key of a vanished holder stays taken. A living holder keeps it. 0 leaves that to the server's settings.
     * @param pooler The mode of a pooler, such as PgBouncer, between the application and the server. One that is not declared is refused.
     * @param dataSource Name of the DataSource bean whose connections hold the locks. By default the only or primary one.
     */
    public record PostgreSql(
            @Nullable String namespace,
            @DefaultValue("1") int waitingConnections,
            @Nullable Integer callConnections,
            @DefaultValue("50s") Duration lease,
            @DefaultValue("none") Pooler pooler,
            @Nullable String dataSource) {
        public PostgreSql {
            requireSessionSettings("keylock.postgresql.", namespace, waitingConnections, callConnections, lease);
        }
    }

    /** The backend's own enum cannot stand here, since its module may be missing. */
    public enum Pooler {
        NONE,
        SESSION,
        TRANSACTION
    }

    /**
     * The {@code keylock.redis.*} properties.
     *
     * @param namespace Prefix of the keys and channels in Redis. Instances exclude each other only within one namespace.
     * @param lease How long a dead holder's key stays taken. A living holder renews it.
     * @param guardLease How long a vanished or paused holder's transaction keeps the database's own lock for the key. 0 leaves that to the database.
     * @param replicas How many replicas must acknowledge a lock before the work under it starts.
     * @param replicaTimeout How long to wait for those acknowledgements.
     */
    public record Redis(
            @DefaultValue("keylock") String namespace,
            @DefaultValue("30s") Duration lease,
            @DefaultValue("50s") Duration guardLease,
            @DefaultValue("0") int replicas,
            @DefaultValue("500ms") Duration replicaTimeout) {
        public Redis {
            if (namespace.isBlank()) {
                throw new InvalidConfigurationPropertyValueException(
                        "keylock.redis.namespace", namespace, "It is blank. Remove it to use 'keylock'.");
            }
            if (replicas < 0) {
                throw new InvalidConfigurationPropertyValueException(
                        "keylock.redis.replicas", replicas, "Give a number of zero or more.");
            }
            requirePositive("keylock.redis.lease", lease);
            requirePositive("keylock.redis.replica-timeout", replicaTimeout);
        }
    }

    public KeyLockProperties {
        requireNotNegative("keylock.wait-timeout", waitTimeout);
        requireNotNegative("keylock.shutdown-timeout", shutdownTimeout);
        requireNotNegative("keylock.long-hold-threshold", longHoldThreshold);
    }

    public KeyLockSettings.Builder settings() {
        return KeyLockSettings.builder()
                .waitTimeout(waitTimeout)
                .earlierReads(earlierReads)
                .longHoldThreshold(longHoldThreshold)
                .maskKeys(maskKeys);
    }

    private static void requireSessionSettings(
            String prefix,
            @Nullable String namespace,
            int waitingConnections,
            @Nullable Integer callConnections,
            Duration lease) {
        if (namespace != null && namespace.isBlank()) {
            throw new InvalidConfigurationPropertyValueException(
                    prefix + "namespace", namespace, "It is blank. Remove it to use the default.");
        }
        if (!lease.isZero() && (lease.toSeconds() < 1 || lease.compareTo(Duration.ofDays(1)) > 0)) {
            throw new InvalidConfigurationPropertyValueException(
                    prefix + "lease", lease, "Give a time from 1s to 1d, with its unit, or 0 for none.");
        }
        if (callConnections != null && callConnections < 1) {
            throw new InvalidConfigurationPropertyValueException(
                    prefix + "call-connections",
                    callConnections,
                    "Give a number of 1 or more, or leave it out for half the pool.");
        }
        if (waitingConnections < 0) {
            throw new InvalidConfigurationPropertyValueException(
                    prefix + "waiting-connections", waitingConnections, "Give a number of zero or more.");
        }
    }

    private static void requirePositive(String name, Duration value) {
        if (value.isNegative() || value.isZero()) {
            throw new InvalidConfigurationPropertyValueException(name, value, "Give a positive time, such as 2s.");
        }
    }

    private static void requireNotNegative(String name, Duration value) {
        if (value.isNegative()) {
            throw new InvalidConfigurationPropertyValueException(
                    name, value, "Give a time of zero or more, such as 2s or 500ms.");
        }
    }
}
