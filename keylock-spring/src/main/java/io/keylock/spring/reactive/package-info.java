/** Holds keys for the length of a Reactor subscription and its transaction. Loaded only where Reactor is. */
@NullMarked
package io.keylock.spring.reactive;

import org.jspecify.annotations.NullMarked;
