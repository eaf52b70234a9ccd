/** Interchangeable ways to meet duplicate requests, one short class each. */
@NullMarked
package io.keylock.examples.reservation.strategy;

import org.jspecify.annotations.NullMarked;
