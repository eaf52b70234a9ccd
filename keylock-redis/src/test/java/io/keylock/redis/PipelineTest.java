package io.keylock.redis;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class PipelineTest {
    private final List<List<Integer>> batches = new CopyOnWriteArrayList<>();

    @Test
    void tripsThatNeverReturnHoldUpNothingAndWhatGatheredGoesInBoundedBatches() {
        Pipeline<Integer> pipeline = new Pipeline<>(batch -> {
            batches.add(batch);
            return new CompletableFuture<>();
        });

        IntStream.range(0, 1_000).forEach(pipeline::send);

        await().untilAsserted(() -> assertThat(batches.stream().flatMap(List::stream))
                .hasSize(1_000)
                .doesNotHaveDuplicates());
        assertThat(batches).startsWith(List.of(0), List.of(1)).hasSizeLessThan(100);
        assertThat(batches).allMatch(batch -> batch.size() <= 128);
    }

    @Test
    void aRefusedTripMakesRoomAtOnce() {
        Pipeline<Integer> pipeline = new Pipeline<>(batch -> {
            batches.add(batch);
            return CompletableFuture.failedFuture(new IllegalStateException());
        });

        IntStream.range(0, 5).forEach(pipeline::send);

        assertThat(batches).hasSize(5);
    }
}
