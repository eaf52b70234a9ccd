/** Locks as leases on Redis, with fencing tokens, through Redisson's connections and a few scripts. */
@NullMarked
package io.keylock.redis;

import org.jspecify.annotations.NullMarked;
