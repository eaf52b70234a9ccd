/** The job, unprotected and protected, and the tables that it fills. */
@NullMarked
package io.keylock.examples.nightlysync.sync;

import org.jspecify.annotations.NullMarked;
