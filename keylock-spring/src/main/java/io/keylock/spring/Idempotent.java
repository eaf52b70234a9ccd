package io.keylock.spring;

import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/**
 * Runs a bean's method once for each key, and gives every duplicate the first call's result.
 *
 * <p>The key is claimed in the method's own transaction, which has the attributes of its {@code @Transactional}, if any.
 * A call that throws stores nothing. The result is stored as JSON by the application's Jackson, and read back as the
 * declared type. With {@link KeyLocked} on the same method, the lock is taken first.
 *
 * <p>A duplicate with another fingerprint gets an {@code IdempotencyConflictException}, and one that outwaits the first
 * call a {@link io.keylock.KeyLockTimeoutException}.
 */
@Documented
@Retention(RetentionPolicy.RUNTIME)
@Target({ElementType.METHOD, ElementType.ANNOTATION_TYPE})
public @interface Idempotent {
    /** The kind of request, such as {@code "payment"}: a short name of A-Z, a-z, 0-9, '_', '.' and '-'. */
    String type();

    /**
     * A SpEL expression, as in {@link KeyLocked#key}. A key that is missing, blank or longer than 255 characters fails
     * the call with an {@code InvalidIdempotencyKeyException}.
     */
    String key();

    /**
     * A SpEL expression for what makes two requests the same. By default, it is the values of all arguments but the
     * framework's own objects. An authenticated caller is always part of it.
     */
    String fingerprint() default "";
}
