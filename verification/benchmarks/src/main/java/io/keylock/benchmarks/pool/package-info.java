/** What a pinned pool costs the queries that run outside any lock. */
@NullMarked
package io.keylock.benchmarks.pool;

import org.jspecify.annotations.NullMarked;
