/** The MySQL and PostgreSQL backends beside other ways to lock a key there, under load on a real server. */
@NullMarked
package io.keylock.benchmarks.sql;

import org.jspecify.annotations.NullMarked;
