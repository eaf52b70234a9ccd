/**
 * Runs work on the same key one at a time, until its transaction has ended. Start at {@link io.keylock.KeyLockManager}.
 */
@NullMarked
package io.keylock;

import org.jspecify.annotations.NullMarked;
