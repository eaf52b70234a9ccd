/** Ties locks to Spring transactions: the transaction section, release after the commit, and retry. */
@NullMarked
package io.keylock.jdbc;

import org.jspecify.annotations.NullMarked;
