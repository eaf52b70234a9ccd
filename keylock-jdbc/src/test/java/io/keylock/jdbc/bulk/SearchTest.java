package io.keylock.jdbc.bulk;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;
import net.jqwik.api.Example;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;

class SearchTest {
    private static final Violation VIOLATION = new Violation(SkipReason.NULL, null);

    @Property(seed = "1062")
    void insertsEveryGoodRowOnceAndInOrder(
            @ForAll @IntRange(max = 300) int count, @ForAll Set<@IntRange(max = 300) Integer> bad) {
        Run run = new Run(count, bad::contains);

        assertThat(run.inserted)
                .isEqualTo(IntStream.range(0, count)
                        .filter(i -> !bad.contains(i))
                        .boxed()
                        .toList());
        assertThat(run.skipped)
                .isEqualTo(bad.stream().filter(i -> i < count).sorted().toList());
    }

    @Example
    void workGrowsWithTheRowsWhereverTheBadOnesLie() {
        assertThat(new Run(100_000, i -> i == 77_777).attempts).isLessThan(100);
        assertThat(new Run(100_000, i -> true).attempts).isLessThan(100_100);
        assertThat(new Run(100_000, i -> i < 1_000).attempts).isLessThan(1_100);
        assertThat(new Run(100_000, i -> i >= 99_000).attempts).isLessThan(1_500);
        assertThat(new Run(100_000, i -> i % 100 == 0).rowsSent).isLessThan(400_000);
    }

    private static final class Run implements Search.Attempts {
        final List<Integer> inserted = new ArrayList<>();
        final List<Integer> skipped = new ArrayList<>();
        final IntPredicate bad;
        int attempts;
        long rowsSent;

        Run(int count, IntPredicate bad) {
            this.bad = bad;
            Search.run(count, this, (violation, index) -> skipped.add(index));
        }

        @Override
        public boolean block(int from, int to) {
            attempts++;
            rowsSent += to - from;
            boolean good = IntStream.range(from, to).noneMatch(bad);
            if (good) {
                IntStream.range(from, to).forEach(inserted::add);
            }
            return good;
        }

        @Override
        public Violation row(int index) {
            return block(index, index + 1) ? null : VIOLATION;
        }
    }
}
