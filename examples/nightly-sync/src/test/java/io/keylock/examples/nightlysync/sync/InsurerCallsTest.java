package io.keylock.examples.nightlysync.sync;

import static org.assertj.core.api.Assertions.assertThat;

import io.keylock.examples.nightlysync.NightlySyncApplication;
import io.keylock.examples.nightlysync.NightlySyncCommand;
import io.keylock.examples.nightlysync.insurer.InsurerServer;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.springframework.boot.SpringApplication;
import org.springframework.context.ConfigurableApplicationContext;

class InsurerCallsTest {

    @Test
    void eachInsurerGetsAsManyCallsAtOnceAsItAllows() throws Exception {
        String[] arguments = Stream.concat(
                        Stream.of(new NightlySyncCommand().parse()), Stream.of("--insurer.latency=500ms"))
                .toArray(String[]::new);
        try (ConfigurableApplicationContext context = SpringApplication.run(NightlySyncApplication.class, arguments)) {
            assertThat(peakCalls(context, 1)).isEqualTo(2);
            assertThat(peakCalls(context, 2)).isEqualTo(4);
        }
    }

    private static int peakCalls(ConfigurableApplicationContext context, int insurers) {
        InsurerCalls calls = context.getBean(InsurerCalls.class);
        IntStream.range(0, 6)
                .mapToObj(id -> CompletableFuture.supplyAsync(
                        () -> calls.fetch(id % insurers, id), task -> new Thread(task).start()))
                .toList()
                .forEach(CompletableFuture::join);
        return context.getBean(InsurerServer.class).takePeakCalls();
    }
}
