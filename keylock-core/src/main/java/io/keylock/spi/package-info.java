/** What other modules plug into the engine. Applications do not call these types. */
@NullMarked
package io.keylock.spi;

import org.jspecify.annotations.NullMarked;
