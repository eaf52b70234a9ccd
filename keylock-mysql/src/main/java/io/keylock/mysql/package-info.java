/** Locks as MySQL's or MariaDB's named locks, on the connection that the transaction uses. */
@NullMarked
package io.keylock.mysql;

import org.jspecify.annotations.NullMarked;
