package io.keylock;

import java.lang.reflect.Method;
import java.util.Arrays;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Kotlin passes a value class as its bare value to some methods and in a box to others. Only the value is there in both
 * cases, so it is what a key is built from.
 */
final class ValueClasses {
    private static final ClassValue<Optional<Method>> UNBOX = new ClassValue<>() {
        @Override
        protected Optional<Method> computeValue(Class<?> type) {
            boolean isValueClass = Arrays.stream(type.getDeclaredAnnotations())
                    .anyMatch(
                            annotation -> annotation.annotationType().getName().equals("kotlin.jvm.JvmInline"));
            return isValueClass
                    ? Arrays.stream(type.getDeclaredMethods())
                            .filter(method -> method.getName().equals("unbox-impl") && method.trySetAccessible())
                            .findFirst()
                    : Optional.empty();
        }
    };

    private ValueClasses() {}

    /** The value in the box, or the part itself if it is no box. */
    static @Nullable Object unboxed(@Nullable Object part) {
        if (part == null || part instanceof String || part instanceof Long || part instanceof Integer) {
            return part;
        }
        Method unbox = UNBOX.get(part.getClass()).orElse(null);
        try {
            return unbox == null ? part : unboxed(unbox.invoke(part));
        } catch (ReflectiveOperationException e) {
            throw new LinkageError("The method was made accessible, and only reads a field", e);
        }
    }
}
