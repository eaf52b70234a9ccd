/** A nightly Spring Batch job that copies each customer's insurance contracts from an outside API. */
@NullMarked
package io.keylock.examples.nightlysync;

import org.jspecify.annotations.NullMarked;
