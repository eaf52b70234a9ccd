/** Runs both jobs beside a statistics job, checks the table against the API's data, and reports. */
@NullMarked
package io.keylock.examples.nightlysync.demo;

import org.jspecify.annotations.NullMarked;
