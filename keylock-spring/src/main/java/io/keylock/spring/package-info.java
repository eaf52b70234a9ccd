/** {@link io.keylock.spring.KeyLocked}: a key held around a bean's method, outside its transaction. */
@NullMarked
package io.keylock.spring;

import org.jspecify.annotations.NullMarked;
