package io.keylock.spring.boot.settings;

import io.keylock.KeyLockSetupException;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.context.properties.source.InvalidConfigurationPropertyValueException;

/**
 * The values of {@code keylock.backend}. Whatever is in doubt is refused: locks that were meant to span instances must
 * not fall back to memory.
 */
public enum Backend {
    MEMORY(null),
    MYSQL("io.keylock.mysql.MySqlLockBackend"),
    POSTGRESQL("io.keylock.postgresql.PostgreSqlLockBackend"),
    REDIS("io.keylock.redis.RedisLockBackend");

    public static final String PROPERTY = "keylock.backend";

    /** The class that shows its module to be there. */
    private final @Nullable String marker;

    Backend(@Nullable String marker) {
        this.marker = marker;
    }

    /** The one that is named, else the one whose module is on the class path, else memory. */
    public static Backend select(@Nullable String name, Predicate<String> classExists) {
        List<Backend> installed = Arrays.stream(values())
                .filter(backend -> backend.marker != null && classExists.test(backend.marker))
                .toList();
        if (name != null && !name.isBlank()) {
            Backend named = named(name);
            if (named != MEMORY && !installed.contains(named)) {
                throw new InvalidConfigurationPropertyValueException(
                        PROPERTY,
                        name,
                        "Its module is not on the class path. Add the dependency io.keylock:keylock-" + named + ".");
            }
            return named;
        }
        if (installed.size() > 1) {
            throw new KeyLockSetupException(
                    "The modules of several KeyLock backends are on the class path: " + installed + ".",
                    "Set " + PROPERTY + " to one of them, the same on every instance.");
        }
        return installed.isEmpty() ? MEMORY : installed.get(0);
    }

    public static List<String> markers() {
        return Arrays.stream(values())
                .flatMap(backend -> Stream.ofNullable(backend.marker))
                .toList();
    }

    private static Backend named(String name) {
        for (Backend backend : values()) {
            if (backend.name().equalsIgnoreCase(name.strip())) {
                return backend;
            }
        }
        throw new InvalidConfigurationPropertyValueException(
                PROPERTY,
                name,
                "There is no such backend. Choose from " + Arrays.toString(values())
                        + ", or remove the property and declare a KeyLockManager bean.");
    }

    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT);
    }
}
