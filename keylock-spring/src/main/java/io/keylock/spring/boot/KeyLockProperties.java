package io.keylock.spring.boot;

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
 * @param backend Where locks are kept. With memory, the default, they hold within this JVM only.
 * @param waitTimeout How long a call that names no timeout of its own waits for its key. Zero asks once.
 * @param earlierReads What happens when a key is first taken after its transaction or persistence context may already
 *     have read data.
 * @param shutdownTimeout How long shutdown waits for the holders of keys to finish.
 */
@ConfigurationProperties("keylock")
record KeyLockProperties(
        @Nullable String backend,
        @DefaultValue("10s") Duration waitTimeout,
        @DefaultValue("warn") EarlierReads earlierReads,
        @DefaultValue("30s") Duration shutdownTimeout) {

    KeyLockProperties {
        // Here, so that it is checked even when the application brings its own manager.
        Backend.named(backend);
        requireNotNegative("keylock.wait-timeout", waitTimeout);
        requireNotNegative("keylock.shutdown-timeout", shutdownTimeout);
    }

    KeyLockSettings settings() {
        return KeyLockSettings.builder()
                .waitTimeout(waitTimeout)
                .earlierReads(earlierReads)
                .build();
    }

    private static void requireNotNegative(String name, Duration value) {
        if (value.isNegative()) {
            throw new InvalidConfigurationPropertyValueException(
                    name, value, "Every wait ends, so give a time of zero or more, such as 2s or 500ms.");
        }
    }
}
