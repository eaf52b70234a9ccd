package io.keylock.examples.reservation;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ReservationCommandTest {

    private static String[] parse(String line) {
        return new ReservationCommand().parse(line.split(" "));
    }

    @Test
    void takesOptionsInAnyLetterCaseAndValuesAsTheyAre() {
        assertThat(parse("--SERVE --Strategy=Claim --url JDBC:MySQL://127.0.0.1/Shop --password @Pw"))
                .contains(
                        "--spring.profiles.active=mysql,serve",
                        "--reservation.strategy=claim",
                        "--spring.datasource.url=jdbc:mysql://127.0.0.1/Shop",
                        "--spring.datasource.password=@Pw");
        assertThat(parse("--address 127.0.0.1:6379"))
                .contains("--spring.profiles.active=redis", "--spring.data.redis.url=redis://127.0.0.1:6379");
    }

    @ParameterizedTest
    @CsvSource({
        "--orders 0, from 1 to 10000",
        "--port 1, belong to --serve",
        "--serve --callers 2, size a race",
        "--user me, belong to --url",
        "--url redis://127.0.0.1, goes after --address",
        "--backend mysql --address 127.0.0.1, is for Redis",
        "--backend mysql --url jdbc:postgresql://127.0.0.1/shop, begins with jdbc:mysql://",
        "--backend redis --url jdbc:postgresql://127.0.0.1/shop, takes no --url",
        "--customers 5, --customers"
    })
    void saysWhatIsWrongWithAnOption(String line, String reason) {
        assertThatThrownBy(() -> parse(line)).hasMessageContaining(reason);
    }
}
