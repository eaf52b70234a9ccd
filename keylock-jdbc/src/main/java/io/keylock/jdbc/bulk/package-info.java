/** Inserts many rows in the caller's transaction, and skips only those that the database refuses. */
@NullMarked
package io.keylock.jdbc.bulk;

import org.jspecify.annotations.NullMarked;
