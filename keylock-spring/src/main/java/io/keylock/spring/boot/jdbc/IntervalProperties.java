package io.keylock.spring.boot.jdbc;

import org.springframework.boot.context.properties.ConfigurationProperties;
import org.springframework.boot.context.properties.bind.DefaultValue;

/**
 * The {@code keylock.intervals.*} properties.
 *
 * @param initializeSchema When to create the table keylock_interval if work that runs once a period misses it.
 */
@ConfigurationProperties("keylock.intervals")
record IntervalProperties(@DefaultValue("embedded") SchemaInitialization initializeSchema) {}
