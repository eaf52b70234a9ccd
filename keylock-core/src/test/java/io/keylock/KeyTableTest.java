package io.keylock;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;

class KeyTableTest {
    /** The first four have equal hash codes. */
    private static final List<String> KEYS = List.of("AaAa", "AaBB", "BBAa", "BBBB", "other");

    @Property(seed = "20261225", tries = 300)
    void behavesAsAMapWhileSlotsInflateAndDeflate(@ForAll List<@IntRange(max = 14) Integer> steps) {
        KeyTable table = new KeyTable();
        Map<String, Hold> model = new HashMap<>();
        for (int step : steps) {
            String key = KEYS.get(step % KEYS.size());
            Hold fresh = new Hold(key, Thread.currentThread());
            if (step < 5 || !model.containsKey(key)) {
                assertThat(table.tryAdd(fresh)).isEqualTo(model.putIfAbsent(key, fresh) == null);
            } else if (step < 10) {
                table.remove(model.remove(key));
            } else {
                table.replace(model.put(key, fresh), fresh);
            }
            KEYS.forEach(each -> assertThat(table.get(each)).isSameAs(model.get(each)));
        }
        assertThat(table.holds()).containsExactlyInAnyOrderElementsOf(model.values());
        model.values().forEach(table::remove);
        assertThat(table.isEmpty()).isTrue();
    }
}
