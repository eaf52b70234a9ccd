package io.keylock.spring.idempotent;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.annotation.JsonIgnore;
import com.fasterxml.jackson.annotation.JsonSubTypes;
import com.fasterxml.jackson.annotation.JsonTypeInfo;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.jsontype.impl.LaissezFaireSubTypeValidator;
import io.keylock.spring.Idempotent;
import io.keylock.spring.method.Declaration;
import java.lang.reflect.Method;
import java.math.BigDecimal;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.beans.factory.support.StaticListableBeanFactory;
import org.springframework.core.annotation.AnnotationUtils;
import org.springframework.http.ResponseEntity;
import org.springframework.util.ClassUtils;
import tools.jackson.databind.DefaultTyping;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.jsontype.BasicPolymorphicTypeValidator;

/** On both versions of Jackson, each with default typing on. The stored text is a format: it must stay readable. */
class StoredResultsTest {
    record Line(String name, BigDecimal price) {}

    record Hidden(int id, @JsonIgnore String secret) {}

    @JsonTypeInfo(use = JsonTypeInfo.Id.CLASS)
    interface ByClass {}

    @JsonTypeInfo(use = JsonTypeInfo.Id.NAME)
    @JsonSubTypes(@JsonSubTypes.Type(value = Card.class, name = "card"))
    interface ByName {}

    record Cash(int id) implements ByClass {}

    record Card(int id) implements ByName {}

    interface Service<T> {
        List<T> lines();

        ResponseEntity<T> response();

        ResponseEntity<?> anyResponse();

        Object any();

        Hidden hidden();

        ByClass byClass();

        List<ByName> byName();

        Class<?> type();
    }

    interface Lines extends Service<Line> {}

    private static final Line LINE = new Line("차\n", new BigDecimal("1.50"));
    private static final String JSON = "{\"name\":\"차\\n\",\"price\":1.50}";

    @ParameterizedTest
    @ValueSource(ints = {2, 3})
    void storesTheseVectors(int jackson) {
        assertStored(codec(jackson, "lines"), List.of(LINE), "[" + JSON + "]");
        assertStored(codec(jackson, "byName"), List.of(new Card(1)), "[{\"@type\":\"card\",\"id\":1}]");
        assertStored(
                codec(jackson, "response"),
                ResponseEntity.status(201).header("Link", "a", "b").body(LINE),
                "{\"status\":201,\"headers\":{\"Link\":[\"a\",\"b\"]}}\n" + JSON);
        assertStored(
                codec(jackson, "response"),
                ResponseEntity.noContent().build(),
                "{\"status\":204,\"headers\":{}}\nnull");
    }

    @ParameterizedTest
    @ValueSource(ints = {2, 3})
    void anOpenResponseIsReplayedAsTheSameJson(int jackson) {
        StoredResults codec = codec(jackson, "anyResponse");

        assertThat(codec.decode(codec.encode(ResponseEntity.ok(LINE))))
                .isEqualTo(ResponseEntity.ok(Map.of("name", LINE.name(), "price", LINE.price())));
        assertThatThrownBy(() -> codec.encode(ResponseEntity.ok(new byte[1])))
                .hasMessageContaining("cannot be read back");
    }

    @ParameterizedTest
    @ValueSource(ints = {2, 3})
    void refusesWhatWouldComeBackOtherwise(int jackson) {
        Map.of("any", LINE, "hidden", new Hidden(1, "x"), "byClass", new Cash(1), "type", String.class)
                .forEach((method, result) -> assertThatThrownBy(
                                () -> codec(jackson, method).encode(result), method)
                        .hasMessageContaining("cannot be read back"));
    }

    @ParameterizedTest
    @ValueSource(ints = {2, 3})
    void storedDataChoosesNoClass(int jackson) {
        byte[] byClass = ("{\"@class\":\"" + Cash.class.getName() + "\",\"id\":1}").getBytes(UTF_8);

        assertThat(codec(jackson, "any").decode("[\"java.util.Date\",1]".getBytes(UTF_8)))
                .isEqualTo(List.of("java.util.Date", 1));
        assertThatThrownBy(() -> codec(jackson, "byClass").decode(byClass)).hasMessageContaining("cannot be read");
    }

    private static void assertStored(StoredResults codec, Object result, String stored) {
        assertThat(codec.encode(result)).asString(UTF_8).isEqualTo(stored);
        assertThat(codec.decode(stored.getBytes(UTF_8))).isEqualTo(result);
    }

    private static StoredResults codec(int jackson, String name) {
        Object mapper = jackson == 2
                ? new ObjectMapper().activateDefaultTyping(LaissezFaireSubTypeValidator.instance)
                : JsonMapper.builder()
                        .activateDefaultTyping(
                                BasicPolymorphicTypeValidator.builder()
                                        .allowIfBaseType(Object.class)
                                        .build(),
                                DefaultTyping.NON_FINAL)
                        .build();
        Method method = ClassUtils.getMethod(Service.class, name);
        Idempotent annotation =
                AnnotationUtils.synthesizeAnnotation(Map.of("type", "t", "key", "1"), Idempotent.class, null);
        return new StoredResults(
                new Declaration(Lines.class, method, method, annotation, false),
                new StaticListableBeanFactory(Map.of("mapper", mapper)));
    }
}
