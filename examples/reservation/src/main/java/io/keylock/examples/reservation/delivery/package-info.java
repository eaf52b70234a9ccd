/** Receiving a delivery once, however often it is reported. */
@NullMarked
package io.keylock.examples.reservation.delivery;

import org.jspecify.annotations.NullMarked;
