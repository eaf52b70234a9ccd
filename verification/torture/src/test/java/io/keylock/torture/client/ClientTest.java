package io.keylock.torture.client;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayOutputStream;
import java.io.PrintStream;
import org.junit.jupiter.api.Test;

class ClientTest {

    @Test
    void logsATellerThatDies() throws InterruptedException {
        ByteArrayOutputStream log = new ByteArrayOutputStream();
        Runnable failing = () -> {
            throw new AssertionError("on\npurpose");
        };
        Thread teller = Client.teller("teller", Thread::new, failing, new PrintStream(log, true, UTF_8));

        teller.start();
        teller.join();

        assertThat(log.toString(UTF_8).lines())
                .containsExactly(Client.LEFT + " a teller that died of java.lang.AssertionError");
    }
}
