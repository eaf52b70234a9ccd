/** Races duplicate requests against every strategy, and judges what the callers got and the database holds. */
@NullMarked
package io.keylock.examples.reservation.demo;

import org.jspecify.annotations.NullMarked;
