/** Listeners that turn a manager's events into Micrometer's meters and observations. They need nothing of Spring. */
@NullMarked
package io.keylock.spring.micrometer;

import org.jspecify.annotations.NullMarked;
