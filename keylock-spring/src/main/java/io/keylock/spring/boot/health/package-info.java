/** Tells Boot's health endpoint whether keys can be taken. */
@NullMarked
package io.keylock.spring.boot.health;

import org.jspecify.annotations.NullMarked;
