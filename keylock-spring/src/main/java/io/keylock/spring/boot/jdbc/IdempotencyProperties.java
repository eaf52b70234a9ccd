package io.keylock.spring.boot.jdbc;

import java.time.Duration;
import java.time.temporal.ChronoUnit;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.context.properties.ConfigurationProperties;
import org.springframework.boot.context.properties.bind.DefaultValue;
import org.springframework.boot.context.properties.source.InvalidConfigurationPropertyValueException;
import org.springframework.boot.convert.DurationUnit;
import org.springframework.util.unit.DataSize;

/**
 * The {@code keylock.idempotency.*} properties.
 *
 * @param initializeSchema When to create the table keylock_idempotency if it is missing.
 * @param maxResultSize The longest result that is stored. A longer one fails its call.
 * @param retention How long claims are kept before they are purged in the background. By default for ever. A bare
 *     number is days.
 */
@ConfigurationProperties("keylock.idempotency")
record IdempotencyProperties(
        @DefaultValue("embedded") SchemaInitialization initializeSchema,
        @DefaultValue("64KB") DataSize maxResultSize,
        @DurationUnit(ChronoUnit.DAYS) @Nullable Duration retention) {

    IdempotencyProperties {
        if (maxResultSize.isNegative() || maxResultSize.toMegabytes() >= 16) {
            throw new InvalidConfigurationPropertyValueException(
                    "keylock.idempotency.max-result-size", maxResultSize, "Give a size under 16MB, such as 64KB.");
        }
        if (retention != null && retention.toSeconds() < 1) {
            throw new InvalidConfigurationPropertyValueException(
                    "keylock.idempotency.retention", retention, "Give longer than any client retries, such as 30d.");
        }
    }
}
