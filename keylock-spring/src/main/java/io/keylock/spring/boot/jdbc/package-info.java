/** Sets up what needs a {@code DataSource}: the SQL backends with their pinned pools, idempotency and bulk insert. */
@NullMarked
package io.keylock.spring.boot.jdbc;

import org.jspecify.annotations.NullMarked;
