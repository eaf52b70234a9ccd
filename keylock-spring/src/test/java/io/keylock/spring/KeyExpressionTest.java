package io.keylock.spring;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import io.keylock.Keys;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class KeyExpressionTest {
    @RegisterExtension
    final Application app = new Application();

    private Orders orders;

    record Line(String sku, int quantity) {}

    record Order(long id, List<Line> lines) {}

    static class Emails {
        public String normalize(String email) {
            return email.toLowerCase(Locale.ROOT);
        }
    }

    static class Orders extends Witness {
        @KeyLocked(type = "order", key = "#id")
        public List<String> byName(Object id) {
            return held();
        }

        @KeyLocked(type = "order", key = "{#p1, #a0}")
        public List<String> byPosition(String first, String second) {
            return held();
        }

        @KeyLocked(type = "order", key = "#order.id")
        public List<String> byProperty(Order order) {
            return held();
        }

        @KeyLocked(type = "order", key = "{#tenant, #id}")
        public List<String> byParts(String tenant, String id) {
            return held();
        }

        @KeyLocked(type = "user", key = "@emails.normalize(#email)")
        public List<String> byBean(String email) {
            return held();
        }

        @KeyLocked(type = "call", key = "{methodName, #root.args[0], targetClass.simpleName, T(Math).abs(#n)}")
        public List<String> byRoot(int n) {
            return held();
        }

        @KeyLocked(type = "row", key = "#row[id]")
        public List<String> byMapEntry(Map<String, Integer> row) {
            return held();
        }

        @KeyLocked(type = "report")
        public List<String> byTypeAlone() {
            return held();
        }

        @KeyLocked(type = "order", keys = "#ids.![{#tenant, #this}]")
        public List<String> eachOfTenant(String tenant, List<Integer> ids) {
            return held();
        }

        @KeyLocked(type = "sku", keys = "#skus")
        public List<String> each(Object skus) {
            return held();
        }

        @KeyLocked(type = "sku", keys = "#order.lines.?[quantity > 0].![{#order.id, sku}]")
        public List<String> eachLine(Order order) {
            return held();
        }
    }

    @BeforeEach
    void start() {
        app.context.registerBean("emails", Emails.class);
        orders = app.start(Orders.class);
    }

    @ParameterizedTest
    @ValueSource(strings = {"42", "주문 🔒 1", " ", "a:b", "#id", "T(Math).abs(-1)", "#{1+1}", "${user.home}"})
    void takesAnArgumentAsData(String id) {
        assertThat(orders.byName(id)).containsExactly("order:" + id);
        assertThat(orders.byParts("t", id)).containsExactly(Keys.of("order", "t", id));
    }

    @Test
    void readsArgumentsByPosition() {
        assertThat(orders.byPosition("a", "b")).containsExactly("order:b:a");
    }

    @Test
    void readsPropertiesAndMapEntries() {
        assertThat(orders.byProperty(new Order(7, List.of()))).containsExactly("order:7");
        assertThat(orders.byMapEntry(Map.of("id", 8))).containsExactly("row:8");
    }

    @Test
    void callsBeans() {
        assertThat(orders.byBean("Kim@Example.com")).containsExactly("user:kim@example.com");
    }

    @Test
    void seesTheRootObjectAndTypes() {
        assertThat(orders.byRoot(-3)).containsExactly("call:byRoot:-3:Orders:3");
    }

    @Test
    void keepsDifferentPartsApart() {
        assertThat(orders.byParts("a:b", "c")).isNotEqualTo(orders.byParts("a", "b:c"));
        assertThat(orders.byParts(null, "c")).containsExactly("order:undefined:c");
    }

    @Test
    void locksTheTypeWhenThereIsNoKey() {
        assertThat(orders.byTypeAlone()).containsExactly("report:");
    }

    @Test
    void locksEachElementOfACollectionOrArrayOnce() {
        assertThat(orders.each(List.of("b", "a", "b"))).containsExactly("sku:a", "sku:b");
        assertThat(orders.each(Set.of("a"))).containsExactly("sku:a");
        assertThat(orders.each(new String[] {"b", "a"})).containsExactly("sku:a", "sku:b");
        assertThat(orders.each(new long[] {2, 1})).containsExactly("sku:1", "sku:2");
    }

    @Test
    void runsWithNoLockForNoElements() {
        assertThat(orders.each(List.of())).isEmpty();
    }

    @Test
    void buildsKeysOfSeveralPartsFromAProjection() {
        Order order = new Order(7, List.of(new Line("x", 1), new Line("y", 0), new Line("z", 2)));

        assertThat(orders.eachLine(order)).containsExactly("sku:7:x", "sku:7:z");
        assertThat(orders.eachOfTenant("acme", List.of(1, 2))).containsExactly("order:acme:1", "order:acme:2");
    }

    @Test
    void refusesAnUnusableKeyAndNamesTheMethod() {
        for (Object id : Arrays.asList(null, "", "x".repeat(5000), new Object(), new byte[1], Set.of(1))) {
            assertThatIllegalArgumentException()
                    .isThrownBy(() -> orders.byName(id))
                    .withMessageContainingAll("Orders.byName(Object) did not run", "key = \"#id\"");
        }
        assertThatIllegalArgumentException()
                .isThrownBy(() -> orders.byParts(null, null))
                .withMessageContaining("only null parts");
        assertThatIllegalArgumentException()
                .isThrownBy(() -> orders.byProperty(null))
                .withMessageContainingAll("Orders.byProperty(Order)", "'id' cannot be found on null");
    }

    @Test
    void refusesUnusableKeys() {
        assertThatIllegalArgumentException()
                .isThrownBy(() -> orders.each(null))
                .withMessageContaining("collection or an array, but got null");
        assertThatIllegalArgumentException()
                .isThrownBy(() -> orders.each("a"))
                .withMessageContaining("For one lock, use key");
        assertThatIllegalArgumentException()
                .isThrownBy(() -> orders.each(Arrays.asList("a", null)))
                .withMessageContaining("is null");
        assertThatIllegalArgumentException()
                .isThrownBy(() -> orders.each(IntStream.range(0, 10_001).toArray()))
                .withMessageContaining("10,000");
    }
}
