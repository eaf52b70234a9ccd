/** Answers KeyLock's failures over HTTP, where the application has not. */
@NullMarked
package io.keylock.spring.web;

import org.jspecify.annotations.NullMarked;
