/** Stock, reservations and the steps of reserving. Nothing here knows of KeyLock. */
@NullMarked
package io.keylock.examples.reservation.domain;

import org.jspecify.annotations.NullMarked;
