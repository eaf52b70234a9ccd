package io.keylock.spring.idempotent;

import io.keylock.jdbc.idempotent.ResultCodec;
import io.keylock.spring.method.Declaration;
import java.io.IOException;
import java.lang.reflect.Type;
import java.util.Arrays;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.Future;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.BeanFactory;
import org.springframework.core.ResolvableType;
import org.springframework.core.annotation.AnnotatedElementUtils;
import org.springframework.http.HttpEntity;
import org.springframework.http.ResponseEntity;
import org.springframework.stereotype.Controller;

/**
 * A method's results as JSON in UTF-8. A {@code ResponseEntity} is a line with its status and headers, and then its body.
 * Each result is read back before it is stored. Jackson's messages quote values, so they are not passed on.
 */
final class StoredResults implements ResultCodec<Object> {
    private final Declaration declaration;
    private final boolean isResponse;
    private final Type type;

    /** A controller's result is only sent as JSON, so a replay need not be the same object. */
    private final boolean sentAsJson;

    /** Null for a method with no result. */
    private final @Nullable Json json;

    private final ResultCodec<Object> text = ResultCodec.text(this::write, this::read);

    StoredResults(Declaration declaration, BeanFactory beans) {
        this.declaration = declaration;
        ResolvableType result = ResolvableType.forMethodReturnType(declaration.method(), declaration.beanClass());
        Class<?> raw = result.toClass();
        if (Future.class.isAssignableFrom(raw)) {
            throw declaration.refused(
                    "returns a future, which cannot be stored",
                    "Return the value, and call the method from the @Async one.");
        }
        this.isResponse = raw.getName().equals("org.springframework.http.ResponseEntity")
                || raw.getName().equals("org.springframework.http.HttpEntity");
        this.type = resolved(isResponse ? result.getGeneric(0) : result, 0).getType();
        this.sentAsJson = isResponse || AnnotatedElementUtils.hasAnnotation(declaration.beanClass(), Controller.class);
        this.json = raw == void.class || raw == Void.class || raw.getName().equals("kotlin.Unit")
                ? null
                : jsonOf(declaration, beans, sentAsJson);
    }

    /** With the bean's type arguments in place of variables. The depth ends a bound that names itself. */
    private static ResolvableType resolved(ResolvableType type, int depth) {
        Class<?> raw = type.toClass();
        if (type.isArray() && type.getComponentType().hasGenerics()) {
            return type;
        }
        if (depth > 8
                || raw.getTypeParameters().length == 0
                || type.getGenerics().length != raw.getTypeParameters().length) {
            return ResolvableType.forClass(raw);
        }
        return ResolvableType.forClassWithGenerics(
                raw,
                Arrays.stream(type.getGenerics())
                        .map(each -> resolved(each, depth + 1))
                        .toArray(ResolvableType[]::new));
    }

    private static Json jsonOf(Declaration declaration, BeanFactory beans, boolean exactDecimals) {
        boolean three = Fingerprints.isPresent("tools.jackson.databind.ObjectMapper");
        boolean two = Fingerprints.isPresent("com.fasterxml.jackson.databind.ObjectMapper");
        if (!two && !three) {
            throw declaration.refused(
                    "has a result to store, but Jackson is not on the class path",
                    "Add jackson-databind, version 2 or 3, or return void.");
        }
        Json own = three ? Jackson3.of(beans, exactDecimals) : null;
        if (own == null && two) {
            own = Jackson2.of(beans, exactDecimals);
        }
        return own != null ? own : three ? Jackson3.withDefaults(exactDecimals) : Jackson2.withDefaults(exactDecimals);
    }

    @Override
    public byte[] encode(Object result) {
        return text.encode(result);
    }

    @Override
    public Object decode(byte[] stored) {
        return text.decode(stored);
    }

    private String write(Object result) {
        Json mapper = Objects.requireNonNull(json);
        String why;
        try {
            Object value = isResponse ? Responses.bodyOf(result) : result;
            String written = value == null ? "null" : mapper.write(value, type);
            if (value == null || isSame(value, mapper.read(written, type), written, mapper)) {
                return isResponse ? Responses.headOf(result, mapper) + "\n" + written : written;
            }
            why = "it came back as another value";
        } catch (IOException | RuntimeException failure) {
            why = "Jackson threw " + failure.getClass().getSimpleName();
        }
        throw new IllegalStateException(
                declaration.subject() + " is rolled back, because its result cannot be read back as "
                        + type.getTypeName() + ": " + why
                        + ". Declare the exact type, and return a record or a class whose every field"
                        + " Jackson writes and reads. For subtypes, use @JsonTypeInfo with names, not classes.");
    }

    private boolean isSame(Object value, @Nullable Object copy, String written, Json mapper) throws IOException {
        if (copy == null) {
            return false;
        }
        try {
            if (ValueDigest.of(value).equals(ValueDigest.of(copy))) {
                return true;
            }
        } catch (ValueDigest.Opaque opaque) {
            if (value.equals(copy)) {
                return true;
            }
        }
        // Spring MVC gives its own types, and what is not an object or array in JSON, more meaning than their JSON.
        boolean sentAlike = value.getClass() == copy.getClass()
                || ((copy instanceof Map || copy instanceof Collection)
                        && !value.getClass().getName().matches("org[.]springframework[.](http|web|core)[.].*"));
        return sentAsJson
                && sentAlike
                && Objects.equals(
                        mapper.read(written, Object.class), mapper.read(mapper.write(copy, type), Object.class));
    }

    private Object read(String stored) {
        Json mapper = Objects.requireNonNull(json);
        try {
            if (!isResponse) {
                return Objects.requireNonNull(mapper.read(stored, type));
            }
            String[] lines = stored.split("\n", 2);
            return Responses.of(lines[0], lines[1].equals("null") ? null : mapper.read(lines[1], type), mapper);
        } catch (IOException | RuntimeException failure) {
            throw new IllegalStateException(
                    declaration.subject() + " has run for this key, but its stored result cannot be read as "
                            + type.getTypeName() + " (" + failure.getClass().getSimpleName()
                            + "). Keep the type able to read earlier results until they are purged.");
        }
    }

    private static final class Responses {
        static @Nullable Object bodyOf(Object response) {
            return ((HttpEntity<?>) response).getBody();
        }

        static String headOf(Object response, Json json) throws IOException {
            Map<String, List<String>> headers = new LinkedHashMap<>();
            ((HttpEntity<?>) response).getHeaders().forEach(headers::put);
            int status = response instanceof ResponseEntity<?> entity
                    ? entity.getStatusCode().value()
                    : 200;
            return "{\"status\":" + status + ",\"headers\":" + json.write(headers, Map.class) + "}";
        }

        static Object of(String line, @Nullable Object body, Json json) throws IOException {
            Map<?, ?> head = (Map<?, ?>) Objects.requireNonNull(json.read(line, Map.class));
            ResponseEntity.BodyBuilder response =
                    ResponseEntity.status(((Number) Objects.requireNonNull(head.get("status"))).intValue());
            ((Map<?, ?>) Objects.requireNonNull(head.get("headers"))).forEach((name, values) -> {
                for (Object value : values instanceof List<?> list ? list : List.of(values)) {
                    response.header(String.valueOf(name), String.valueOf(value));
                }
            });
            return response.body(body);
        }
    }
}
