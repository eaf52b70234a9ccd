package io.keylock.spring;

import io.keylock.EarlierReads;
import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/**
 * Runs calls with equal keys one at a time, each until its transaction has ended.
 *
 * <pre>{@code
 * @KeyLocked(type = "order", key = "#orderId")
 * @Transactional
 * public Reservation reserve(String orderId, List<Line> lines) { … }
 * }</pre>
 *
 * <p>The lock is taken outside {@code @Transactional} and {@code @Cacheable}, and inside {@code @Async} and
 * {@code @Retryable}. It is taken by the bean's proxy, so <b>a call through {@code this} stops the start</b>, unless
 * {@link KeyLockedAspect} is woven in or the caller holds the same key.
 *
 * <p>A method that returns a {@code CompletionStage}, {@code Mono} or {@code Flux} holds its keys until that work, and its
 * reactive transaction, have ended. No thread waits for it, and a publisher locks for each subscription. It cannot have
 * {@link #oncePer} or retry.
 *
 * <p>The body runs once, unless the method asks for retry with {@link #maxAttempts}, {@link #retryFor} or
 * {@link #repeatable}.
 *
 * <p>It may stand on a method of a class or an interface, or on an annotation of your own. A use that cannot work
 * fails at start-up.
 */
@Documented
@Retention(RetentionPolicy.RUNTIME)
@Target({ElementType.METHOD, ElementType.ANNOTATION_TYPE})
public @interface KeyLocked {

    /**
     * What the key stands for, such as {@code order}: letters, digits, {@code _}, {@code .} and {@code -}. The key is
     * {@code type + ":" + value}, as {@link io.keylock.Keys#of} builds it.
     */
    String type();

    /**
     * A SpEL expression for the key's value, such as {@code #orderId}. A list, such as <code>{#tenant, #id}</code>, is
     * one key of several parts. It sees the arguments by name and as {@code #p0}, and beans as {@code @name}.
     *
     * <p>With neither this nor {@link #keys}, all calls share the one key {@code type:}.
     */
    String key() default "";

    /**
     * A SpEL expression for a collection or array, with one lock for each element. All are taken or none, in an order
     * that cannot deadlock. An empty one takes no lock.
     */
    String keys() default "";

    /**
     * Holds the keys as a reader: together with other readers, and never with an exclusive call. A reader that asks for
     * its own key exclusively fails at once.
     */
    boolean shared() default false;

    /**
     * Lets at most so many calls hold each key at once, such as {@code 8} or <code>${limit:8}</code>, and none beside an
     * exclusive call. Choose at most one of this, {@link #shared} and {@link #oncePer}.
     */
    String permits() default "";

    /**
     * How long to wait for the key, such as {@code 2s}, {@code 500ms}, {@code PT2S} or <code>${orders.wait}</code>. By
     * default the manager's wait timeout, or zero with {@link OnBusy#SKIP}.
     */
    String timeout() default "";

    /** What a call does when the key is still busy after the timeout. */
    OnBusy onBusy() default OnBusy.FAIL;

    /**
     * Runs the method once in this period among all instances, such as {@code 5m} or <code>${report.period}</code>, and
     * skips other calls. Give the schedule's own period: a tick that comes a little early still runs. A run that throws
     * has had its turn. It implies {@link OnBusy#SKIP}, and does not go with {@link #keys}.
     */
    String oncePer() default "";

    /**
     * Asks for retry, and says how often the method runs at most. It runs again after a database deadlock, a row-lock
     * timeout or a cycle of keys, if the attempt rolled a transaction back and committed no writing one. It never does
     * when the caller has a transaction open, holds a key, or has entities loaded. <b>Effects outside the transaction,
     * such as an HTTP call, happen again.</b>
     *
     * <p>Unset, there are three attempts, but a body that has started runs again only with {@link #retryFor} or
     * {@link #repeatable}. 1 turns off even the retry of a failure while taking the keys.
     */
    int maxAttempts() default Integer.MIN_VALUE;

    /** Asks for retry, also after these exception types, under the conditions of {@link #maxAttempts}. */
    Class<? extends Throwable>[] retryFor() default {};

    /** Asks for retry, and declares it safe even if the failed attempt committed work or rolled nothing back. */
    boolean repeatable() default false;

    /**
     * This method's own policy for what its caller has read before the lock, such as {@code EarlierReads.ALLOW} for a body
     * that does not depend on what it reads. Give at most one. By default the manager's.
     */
    EarlierReads[] earlierReads() default {};

    /** The name of the {@link io.keylock.KeyLockManager} bean. By default the only one, or the primary one. */
    String manager() default "";
}
