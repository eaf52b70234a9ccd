package io.keylock.spring;

import static org.assertj.core.api.Assertions.assertThat;

import io.keylock.DistributedKeyLockManager;
import io.keylock.KeyLockTimeoutException;
import io.keylock.redis.RedisLockBackend;
import io.keylock.testkit.server.RedisServer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.redisson.Redisson;
import org.redisson.config.Config;
import reactor.blockhound.BlockHound;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.core.scheduler.Schedulers;

/** BlockHound cannot be taken out of a JVM again, so it gets one of its own. */
class EventLoopTest {
    @Test
    void waitingBlocksNoEventLoop(@TempDir Path directory) throws Exception {
        Path output = directory.resolve("output.txt");
        Process jvm = new ProcessBuilder(
                        Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                        "-XX:+AllowRedefinitionToAddDeleteMethods",
                        "-XX:TieredStopAtLevel=1",
                        "-cp",
                        System.getProperty("java.class.path"),
                        Fork.class.getName(),
                        "redis://127.0.0.1:" + RedisServer.shared().port())
                .redirectErrorStream(true)
                .redirectOutput(output.toFile())
                .start();
        try {
            assertThat(jvm.waitFor(100, TimeUnit.SECONDS)).as("ended in time").isTrue();
        } finally {
            jvm.destroyForcibly();
        }
        assertThat(Files.readString(output)).contains("Calls: 800, blocked: 0.", "A blocking call is seen: true.");
    }

    static final class Fork {
        private Fork() {}

        public static void main(String[] arguments) throws Exception {
            Application app = new Application();
            AsyncMethodTest.Work work = app.start(AsyncMethodTest.Work.class);
            List<Throwable> blocked = new CopyOnWriteArrayList<>();
            // Once before, since loading a class reads a file.
            contend(work);
            Config config = new Config();
            config.useSingleServer().setAddress(arguments[0]);
            Application shared = new Application();
            shared.usePrimary(new DistributedKeyLockManager(
                    RedisLockBackend.builder(Redisson.create(config)).build()));
            AsyncMethodTest.Work onRedis = shared.start(AsyncMethodTest.Work.class);
            contend(onRedis);
            BlockHound.builder()
                    .nonBlockingThreadPredicate(others -> others.or(Schedulers::isNonBlockingThread))
                    // An executor's own short locks, and an idle loop's wait for a task.
                    .allowBlockingCallsInside(ThreadPoolExecutor.class.getName(), "getTask")
                    .allowBlockingCallsInside(ThreadPoolExecutor.class.getName(), "addWorker")
                    .allowBlockingCallsInside(
                            "java.util.concurrent.ScheduledThreadPoolExecutor$DelayedWorkQueue", "offer")
                    .allowBlockingCallsInside(
                            "java.util.concurrent.ScheduledThreadPoolExecutor$DelayedWorkQueue", "remove")
                    .blockingMethodCallback(method -> blocked.add(new Throwable(method.toString())))
                    .install();

            long calls = contend(work) + contend(onRedis);
            System.out.println("Calls: " + calls + ", blocked: " + blocked.size() + ".");
            blocked.stream().limit(2).forEach(each -> each.printStackTrace(System.out));

            blocked.clear();
            app.holdElsewhere("k:1");
            Mono.fromCallable(() -> app.locks.acquire("k:1", Duration.ofMillis(200)))
                    .subscribeOn(Schedulers.parallel())
                    .onErrorComplete(KeyLockTimeoutException.class)
                    .block();
            System.out.println("A blocking call is seen: " + !blocked.isEmpty() + ".");
            System.exit(0);
        }

        private static long contend(AsyncMethodTest.Work work) {
            Mono<Long> pause = Mono.delay(Duration.ofMillis(1));
            return Flux.range(0, 400)
                    .flatMap(
                            i -> Mono.defer(() -> switch (i % 4) {
                                        case 0 -> work.flux(1, pause.flux()).next();
                                        case 1 ->
                                            work.flux(1, Flux.<Long>never())
                                                    .next()
                                                    .timeout(Duration.ofMillis(2), pause);
                                        case 2 -> Mono.fromCompletionStage(work.stage(1, pause::toFuture));
                                        default ->
                                            Mono.fromCompletionStage(
                                                    work.stage(1, () -> CompletableFuture.completedFuture(1L)));
                                    })
                                    .subscribeOn(Schedulers.parallel()),
                            32)
                    .count()
                    .block();
        }
    }
}
