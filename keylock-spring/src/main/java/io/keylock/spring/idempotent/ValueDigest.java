package io.keylock.spring.idempotent;

import io.keylock.spring.method.Hierarchy;
import jakarta.servlet.http.Part;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.nio.ByteBuffer;
import java.security.DigestOutputStream;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Calendar;
import java.util.Collection;
import java.util.Date;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.OptionalInt;
import java.util.OptionalLong;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.core.io.InputStreamSource;
import org.springframework.core.io.Resource;
import org.springframework.http.HttpEntity;
import org.springframework.http.RequestEntity;
import org.springframework.util.ClassUtils;
import org.springframework.util.ObjectUtils;
import org.springframework.util.ReflectionUtils;
import org.springframework.web.multipart.MultipartFile;

/**
 * A digest of a value that is the same in every JVM. It reads fields, and not Jackson's view, which hides some. Stored
 * claims depend on it, so a change here turns their duplicates into conflicts.
 */
final class ValueDigest {
    private static final int DEEPEST = 200;
    private static final boolean WEB =
            ClassUtils.isPresent("org.springframework.http.HttpEntity", ValueDigest.class.getClassLoader());
    private static final boolean SERVLET =
            ClassUtils.isPresent("jakarta.servlet.http.Part", ValueDigest.class.getClassLoader());

    /** Supertypes of what a framework passes to a handler, and that is no part of the request's content. */
    private static final Set<String> FRAMEWORK = Set.of(
            "jakarta.servlet.ServletRequest",
            "jakarta.servlet.ServletResponse",
            "jakarta.servlet.http.HttpSession",
            "jakarta.servlet.http.PushBuilder",
            "java.io.OutputStream",
            "java.io.Writer",
            "org.springframework.http.HttpHeaders",
            "org.springframework.http.HttpMessage",
            "org.springframework.messaging.MessageHeaders",
            "org.springframework.kafka.support.Acknowledgment",
            "com.rabbitmq.client.Channel",
            "org.springframework.ui.Model",
            "org.springframework.ui.ModelMap",
            "org.springframework.validation.Errors",
            "org.springframework.web.bind.support.SessionStatus",
            "org.springframework.web.context.request.WebRequest",
            "org.springframework.web.server.ServerWebExchange",
            "org.springframework.web.server.WebSession",
            "org.springframework.web.util.UriBuilder");

    /** The JDK's fields cannot be read. The text of these says everything. */
    private static final List<Class<?>> PRINTED = List.of(
            Number.class,
            Boolean.class,
            Character.class,
            java.util.UUID.class,
            java.util.Locale.class,
            java.util.Currency.class,
            java.util.BitSet.class,
            java.net.URI.class,
            java.net.URL.class,
            java.net.InetAddress.class,
            java.io.File.class,
            Class.class,
            OptionalInt.class,
            OptionalLong.class,
            OptionalDouble.class,
            java.util.concurrent.atomic.AtomicBoolean.class,
            java.time.temporal.TemporalAccessor.class,
            java.time.temporal.TemporalAmount.class,
            java.time.ZoneId.class);

    private static final ClassValue<Boolean> IS_FRAMEWORK = new ClassValue<>() {
        @Override
        protected Boolean computeValue(Class<?> type) {
            return Hierarchy.of(type).stream().map(Class::getName).anyMatch(FRAMEWORK::contains);
        }
    };

    /** A value that cannot be looked into. The message names only its class. */
    @SuppressWarnings("serial")
    static final class Opaque extends RuntimeException {
        Opaque(Object value) {
            super("a " + value.getClass().getName() + ", whose value cannot be compared");
        }
    }

    /** The objects that hold the one being read, outermost first. */
    private final List<Object> path = new ArrayList<>();

    private ValueDigest() {}

    static String of(@Nullable Object value) {
        return new ValueDigest().digest(value);
    }

    static boolean isFrameworkObject(@Nullable Object value) {
        return value != null && IS_FRAMEWORK.get(value.getClass());
    }

    @SuppressWarnings("ReferenceEquality")
    private String digest(@Nullable Object value) {
        if (value == null || isFrameworkObject(value)) {
            return hash("null", Stream.empty());
        }
        for (int i = 0; i < path.size(); i++) {
            if (path.get(i) == value) {
                return hash("cycle", Stream.of(String.valueOf(path.size() - i)));
            }
        }
        if (path.size() > DEEPEST) {
            throw new Opaque(value);
        }
        path.add(value);
        try {
            return read(value);
        } catch (IOException unreadable) {
            throw new UncheckedIOException(unreadable);
        } finally {
            path.remove(path.size() - 1);
        }
    }

    @SuppressWarnings("JavaUtilDate")
    private String read(Object value) throws IOException {
        Class<?> type = value.getClass();
        if (value instanceof CharSequence) {
            return hash("text", Stream.of(value.toString()));
        } else if (value instanceof Enum<?> constant) {
            return hash(constant.getDeclaringClass().getName(), Stream.of(constant.name()));
        } else if (value instanceof byte[] bytes) {
            return HexFormat.of().formatHex(sha256("bytes").digest(bytes));
        } else if (value instanceof ByteBuffer buffer) {
            byte[] bytes = new byte[buffer.remaining()];
            buffer.duplicate().get(bytes);
            return digest(bytes);
        } else if (type.isArray()) {
            return hash("list", Arrays.stream(ObjectUtils.toObjectArray(value)).map(this::digest));
        } else if (value instanceof Set<?> set) {
            return hash("set", set.stream().map(this::digest).sorted());
        } else if (value instanceof Collection<?> all) {
            return hash("list", all.stream().map(this::digest));
        } else if (value instanceof Map<?, ?> map) {
            return hash("map", map.entrySet().stream().map(this::digest).sorted());
        } else if (value instanceof Map.Entry<?, ?> entry) {
            return hash("entry", Stream.of(digest(entry.getKey()), digest(entry.getValue())));
        } else if (value instanceof Optional<?> optional) {
            return hash("optional", optional.stream().map(this::digest));
        } else if (value instanceof Date date) {
            return hash(
                    "date",
                    Stream.of(
                            value instanceof java.sql.Timestamp exact
                                    ? exact.toInstant().toString()
                                    : String.valueOf(date.getTime())));
        } else if (value instanceof Calendar calendar) {
            return hash(
                    "calendar",
                    Stream.of(
                            calendar.toInstant().toString(),
                            calendar.getTimeZone().getID()));
        } else if (value instanceof java.util.TimeZone zone) {
            return hash("zone", Stream.of(zone.getID()));
        } else if (value instanceof java.nio.file.Path) {
            return hash("path", Stream.of(value.toString()));
        } else if (type.getName().startsWith("java.")
                && PRINTED.stream().anyMatch(printed -> printed.isInstance(value))) {
            return hash(type.getName(), Stream.of(value.toString()));
        }
        List<?> parts = WEB ? Web.partsOf(value) : null;
        if (parts == null && SERVLET) {
            parts = Servlet.partsOf(value);
        }
        if (parts == null && value instanceof Resource resource && !resource.isOpen()) {
            parts = Arrays.asList(resource.getFilename(), content(resource));
        }
        return parts != null ? digest(parts) : fields(value);
    }

    /** A null field counts as none, so a release may add one. */
    private String fields(Object value) {
        if (value.getClass().isHidden() || value instanceof InputStream || value instanceof Readable) {
            throw new Opaque(value);
        }
        List<String> fields = new ArrayList<>();
        for (Class<?> type = value.getClass(); type != null; type = type.getSuperclass()) {
            for (Field field : type.getDeclaredFields()) {
                if (Modifier.isStatic(field.getModifiers())
                        || field.getName().startsWith("$")
                        || field.getName().startsWith("this$")) {
                    continue;
                }
                if (!field.trySetAccessible()) {
                    throw new Opaque(value);
                }
                Object held = ReflectionUtils.getField(field, value);
                if (held != null) {
                    fields.add(field.getName() + "=" + digest(held));
                }
            }
        }
        return hash(value.getClass().getName(), fields.stream().sorted());
    }

    private static String content(InputStreamSource source) throws IOException {
        MessageDigest digest = sha256("content");
        try (InputStream in = source.getInputStream()) {
            in.transferTo(new DigestOutputStream(OutputStream.nullOutputStream(), digest));
        }
        return HexFormat.of().formatHex(digest.digest());
    }

    private static String hash(String kind, Stream<String> parts) {
        MessageDigest digest = sha256(kind);
        parts.forEachOrdered(part -> put(digest, part));
        return HexFormat.of().formatHex(digest.digest());
    }

    private static MessageDigest sha256(String kind) {
        try {
            MessageDigest digest = MessageDigest.getInstance("SHA-256");
            put(digest, kind);
            return digest;
        } catch (NoSuchAlgorithmException impossible) {
            throw new IllegalStateException(impossible);
        }
    }

    /** As UTF-16 units, since an encoder would merge unpaired surrogates. */
    private static void put(MessageDigest digest, String text) {
        ByteBuffer units = ByteBuffer.allocate(Integer.BYTES + text.length() * Character.BYTES)
                .putInt(text.length());
        units.asCharBuffer().put(text);
        digest.update(units.array());
    }

    private static final class Web {
        /** Headers are left out, as a retry has another trace id and date. */
        static @Nullable List<?> partsOf(Object value) throws IOException {
            if (value instanceof MultipartFile file) {
                return Arrays.asList(file.getName(), file.getOriginalFilename(), file.getContentType(), content(file));
            }
            if (value instanceof RequestEntity<?> request) {
                return Arrays.asList(
                        request.getUrl().getRawPath(), request.getUrl().getRawQuery(), request.getBody());
            }
            return value instanceof HttpEntity<?> entity ? Arrays.asList(new Object[] {entity.getBody()}) : null;
        }
    }

    private static final class Servlet {
        static @Nullable List<?> partsOf(Object value) throws IOException {
            return value instanceof Part part
                    ? Arrays.asList(
                            part.getName(),
                            part.getSubmittedFileName(),
                            part.getContentType(),
                            content(part::getInputStream))
                    : null;
        }
    }
}
