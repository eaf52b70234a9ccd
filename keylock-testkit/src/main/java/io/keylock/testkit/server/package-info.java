/** Real servers with throw-away data for tests, and a proxy that breaks the link to them. */
@NullMarked
package io.keylock.testkit.server;

import org.jspecify.annotations.NullMarked;
