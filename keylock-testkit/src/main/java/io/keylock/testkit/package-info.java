/** KeyLock's promises as tests that run on any backend. Start at {@link io.keylock.testkit.KeyLockContract}. */
@NullMarked
package io.keylock.testkit;

import org.jspecify.annotations.NullMarked;
