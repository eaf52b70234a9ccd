package io.keylock.jdbc.dialect;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;

class AlarmTest {
    @Test
    void ringsOnceAndNotEarlyWhileALaterOneIsPending() throws Exception {
        Alarm later = Alarm.after(600_000, () -> {});
        AtomicInteger rings = new AtomicInteger();
        Alarm.after(1, rings::incrementAndGet);
        long start = System.nanoTime();

        ringer(250);

        assertThat(Duration.ofNanos(System.nanoTime() - start)).isGreaterThanOrEqualTo(Duration.ofMillis(250));
        assertThat(rings).hasValue(1);
        later.cancel();
    }

    @Test
    void repeatsUntilItIsCancelledEvenIfItFails() throws Exception {
        CountDownLatch thrice = new CountDownLatch(3);
        AtomicInteger rings = new AtomicInteger();
        Alarm alarm = Alarm.every(5, () -> {
            thrice.countDown();
            if (rings.incrementAndGet() == 1) {
                throw new OutOfMemoryError("unable to create native thread");
            }
        });
        assertThat(thrice.await(10, SECONDS)).isTrue();

        alarm.cancel();
        ringer(1);
        int before = rings.get();
        ringer(30);

        assertThat(rings).hasValue(before);
    }

    @Test
    void itsThreadEndsWhenIdleAndTheNextAlarmStartsAnother() throws Exception {
        Thread first = ringer(1);
        Alarm.after(600_000, () -> {}).cancel();

        await().until(() -> !first.isAlive());

        assertThat(ringer(1)).isNotSameAs(first);
    }

    /** Waits for an alarm, and returns the thread that rang it. */
    private static Thread ringer(long millis) throws Exception {
        CompletableFuture<Thread> rung = new CompletableFuture<>();
        Alarm.after(millis, () -> rung.complete(Thread.currentThread()));
        return rung.get(10, SECONDS);
    }
}
