/** One application in two JVMs, on the last release's jars and on today's, as during a rolling upgrade. */
package io.keylock.release.sidebyside;
