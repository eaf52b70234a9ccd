package io.keylock.testkit.server;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.UncheckedIOException;
import org.junit.jupiter.api.Test;

class RedisServerIT {

    @Test
    void keepsItsPortAndOptionsButNoDataOverACrash() {
        try (RedisServer server = RedisServer.start("--maxclients", "42")) {
            server.command("SET", "좌석 1", "🔒");
            assertThat(server.command("MGET", "좌석 1", "absent", "좌석 1")).isEqualTo("🔒\n\n🔒");
            assertThatThrownBy(() -> server.command("INCR", "좌석 1")).hasMessageContaining("not an integer");

            server.kill();
            assertThatThrownBy(() -> server.command("PING")).isInstanceOf(UncheckedIOException.class);
            server.restart();

            assertThat(server.command("DBSIZE")).isEqualTo("0");
            assertThat(server.command("CONFIG", "GET", "maxclients")).isEqualTo("maxclients\n42");
        }
    }

    @Test
    void saysWhyItDidNotStart() {
        assertThatThrownBy(() -> RedisServer.start("--no-such-option", "1")).hasMessageContaining("no-such-option");
    }

    @Test
    void aClusterSpreadsKeysOverItsNodes() {
        try (RedisCluster cluster = RedisCluster.start()) {
            assertThatThrownBy(() -> cluster.nodes().get(0).command("SET", "a", "1"))
                    .hasMessageContaining("MOVED")
                    .hasMessageEndingWith(":" + cluster.nodes().get(2).port());
            assertThat(cluster.nodes().get(2).command("SET", "a", "1")).isEqualTo("OK");
        }
    }

    @Test
    void sentinelsFailOverThereAndBack() {
        try (RedisSentinels sentinels = RedisSentinels.start()) {
            for (int round = 1; round <= 2; round++) {
                RedisServer old = sentinels.primary();
                old.command("INCR", "rounds");
                old.command("SET", "round", "r" + round);
                sentinels.replica().awaitReply("r" + round, "GET", "round");

                sentinels.failOver();

                assertThat(sentinels.primary().command("ROLE")).startsWith("master");
                assertThat(old.command("ROLE")).startsWith("slave");
                assertThat(old.command("GET", "rounds")).isEqualTo(Integer.toString(round));
            }
        }
    }
}
