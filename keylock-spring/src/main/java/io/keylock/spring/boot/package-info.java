/** Sets KeyLock up in a Spring Boot application, from the {@code keylock.*} properties. */
@NullMarked
package io.keylock.spring.boot;

import org.jspecify.annotations.NullMarked;
