package io.keylock.spring.boot;

import java.util.Arrays;
import java.util.Locale;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.context.properties.source.InvalidConfigurationPropertyValueException;

/** The values of {@code keylock.backend}. */
enum Backend {
    MEMORY;

    /** A name that is not known is refused: locks that were meant to span instances must not fall back to memory. */
    static Backend named(@Nullable String name) {
        if (name == null || name.isBlank()) {
            return MEMORY;
        }
        for (Backend backend : values()) {
            if (backend.name().equalsIgnoreCase(name.strip())) {
                return backend;
            }
        }
        throw new InvalidConfigurationPropertyValueException(
                "keylock.backend",
                name,
                "There is no such backend. Choose from "
                        + Arrays.toString(values()).toLowerCase(Locale.ROOT)
                        + ", or remove the property and declare a KeyLockManager bean.");
    }
}
