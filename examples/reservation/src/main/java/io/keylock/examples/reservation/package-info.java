/** A Spring Boot application that reserves stock for orders, whose requests may arrive more than once. */
@NullMarked
package io.keylock.examples.reservation;

import org.jspecify.annotations.NullMarked;
