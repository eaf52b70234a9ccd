/** Runs a request once, and gives every duplicate of it the same answer. */
@NullMarked
package io.keylock.jdbc.idempotent;

import org.jspecify.annotations.NullMarked;
