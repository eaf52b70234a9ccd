/** Locks keys with PostgreSQL's advisory locks, on the connection that the caller's transactions use. */
@NullMarked
package io.keylock.postgresql;

import org.jspecify.annotations.NullMarked;
