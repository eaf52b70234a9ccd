/** The outside API: its client, and a local server with seeded, made-up data. */
@NullMarked
package io.keylock.examples.nightlysync.insurer;

import org.jspecify.annotations.NullMarked;
