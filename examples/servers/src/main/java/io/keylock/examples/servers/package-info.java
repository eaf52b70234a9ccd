/** Throw-away servers for the examples, so that they run with nothing set up. An application has no need of them. */
@NullMarked
package io.keylock.examples.servers;

import org.jspecify.annotations.NullMarked;
