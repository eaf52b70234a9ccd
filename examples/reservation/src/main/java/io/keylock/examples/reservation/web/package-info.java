/** The HTTP API, present only when the application serves. */
@NullMarked
package io.keylock.examples.reservation.web;

import org.jspecify.annotations.NullMarked;
