/** What {@code @Idempotent} does around a call: its key, its fingerprint, its transaction and its stored result. */
@NullMarked
package io.keylock.spring.idempotent;

import org.jspecify.annotations.NullMarked;
