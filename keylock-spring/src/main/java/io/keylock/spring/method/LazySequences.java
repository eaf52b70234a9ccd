package io.keylock.spring.method;

import java.lang.reflect.Modifier;
import java.lang.reflect.Proxy;
import java.lang.reflect.TypeVariable;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.Enumeration;
import java.util.Iterator;
import java.util.List;
import java.util.ListIterator;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.Spliterator;
import java.util.Spliterators;
import java.util.stream.BaseStream;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import java.util.stream.StreamSupport;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.support.AopUtils;
import org.springframework.util.ClassUtils;

/**
 * Results that do their work as they are read, such as a {@code Stream}. Nothing tells one over finished results from one
 * with work to come, so each is read to its end under the lock, and the caller gets one of the same kind over the elements.
 */
final class LazySequences {
    /** An endless one must fail before it fills the heap. */
    private static final int MOST_ELEMENTS = 1_000_000;

    /** What can be replaced. */
    private static final List<String> KINDS = List.of(
            Stream.class.getName(),
            IntStream.class.getName(),
            LongStream.class.getName(),
            DoubleStream.class.getName(),
            Iterator.class.getName(),
            Spliterator.class.getName(),
            Enumeration.class.getName(),
            "kotlin.sequences.Sequence");

    private static final Set<String> CURSORS = Set.of(
            "java.nio.file.DirectoryStream", "org.apache.ibatis.cursor.Cursor", "org.hibernate.ScrollableResults");

    private static final ClassValue<Optional<Class<?>>> KIND = new ClassValue<>() {
        @Override
        protected Optional<Class<?>> computeValue(Class<?> type) {
            // A ListIterator only walks a list that exists.
            Set<Class<?>> all = ListIterator.class.isAssignableFrom(type) ? Set.of() : Hierarchy.of(type);
            return KINDS.stream()
                    .flatMap(name -> all.stream().filter(each -> each.getName().equals(name)))
                    .findFirst();
        }
    };

    private LazySequences() {}

    /** A public class that merely implements one, and has nothing to close, may well be a finished result. */
    static boolean isLazy(Class<?> type) {
        return Hierarchy.of(type).stream().map(Class::getName).anyMatch(CURSORS::contains)
                || (KIND.get(type).isPresent()
                        && (type.isInterface() || AutoCloseable.class.isAssignableFrom(type) || !isPublic(type)));
    }

    static boolean canReplace(Class<?> declared) {
        return KINDS.contains(declared.getName()) || declared == Iterable.class;
    }

    /** Null if it is not known to be lazy. One of which the caller may expect more than a replacement has is left as it is. */
    static @Nullable Object finish(Object result, Class<?> declared, Declaration declaration) throws Throwable {
        Class<?> kind = kindOf(result, declared);
        if (kind == null) {
            return null;
        }
        boolean callerCasts =
                declared == Object.class || declaration.method().getGenericReturnType() instanceof TypeVariable;
        if (callerCasts
                && !Hierarchy.of(result.getClass()).stream()
                        .allMatch(type -> type.isAssignableFrom(kind) || !canBeExpected(type))) {
            return result instanceof AutoCloseable ? null : result;
        }
        List<Object> elements = new ArrayList<>();
        try (AutoCloseable open = result instanceof AutoCloseable closeable ? closeable : null) {
            for (Iterator<?> each = iteratorOf(result, kind); each.hasNext(); elements.add(each.next())) {
                if (elements.size() == MOST_ELEMENTS) {
                    throw new IllegalStateException(declaration.subject() + " returned a lazy " + kind.getSimpleName()
                            + " of more than " + MOST_ELEMENTS + " elements, which is too many to read before its "
                            + declaration.guard() + " ends. Consume it inside the method, or return a List or a Flux.");
                }
            }
        }
        return over(
                Collections.unmodifiableList(elements),
                kind,
                result instanceof BaseStream<?, ?> stream && stream.isParallel());
    }

    private static @Nullable Class<?> kindOf(Object result, Class<?> declared) {
        Class<?> type = result.getClass();
        if (KINDS.contains(declared.getName())) {
            return declared;
        }
        boolean plain = !isPublic(type) && (result instanceof BaseStream || !(result instanceof AutoCloseable));
        if (!plain || (declared != Iterable.class && declared != Object.class)) {
            return null;
        }
        if (result instanceof Iterable
                && !(result instanceof Collection)
                && (type.isSynthetic() || type.isAnonymousClass())) {
            return Iterable.class;
        }
        return declared == Object.class ? KIND.get(type).orElse(null) : null;
    }

    private static Iterator<?> iteratorOf(Object result, Class<?> kind) throws Throwable {
        if (kind == Iterator.class) {
            return (Iterator<?>) result;
        }
        if (kind == Spliterator.class) {
            return Spliterators.iterator((Spliterator<?>) result);
        }
        if (kind == Enumeration.class) {
            return ((Enumeration<?>) result).asIterator();
        }
        return (Iterator<?>) Objects.requireNonNull(AopUtils.invokeJoinpointUsingReflection(
                result,
                ClassUtils.getMethod(BaseStream.class.isAssignableFrom(kind) ? BaseStream.class : kind, "iterator"),
                new Object[0]));
    }

    private static Object over(List<Object> elements, Class<?> kind, boolean parallel) {
        Stream<Object> stream = StreamSupport.stream(elements.spliterator(), parallel);
        return switch (kind.getSimpleName()) {
            case "Stream" -> stream;
            case "IntStream" -> stream.mapToInt(Integer.class::cast);
            case "LongStream" -> stream.mapToLong(Long.class::cast);
            case "DoubleStream" -> stream.mapToDouble(Double.class::cast);
            case "Iterator" -> elements.iterator();
            case "Spliterator" -> elements.spliterator();
            case "Enumeration" -> Collections.enumeration(elements);
            case "Iterable" -> elements;
            default ->
                Proxy.newProxyInstance(
                        kind.getClassLoader(),
                        new Class<?>[] {kind},
                        (proxy, method, arguments) -> method.getDeclaringClass() == kind
                                ? elements.iterator()
                                : method.invoke(elements, arguments));
        };
    }

    /** Whether a caller can name the type. One of the application's own it can, public or not. */
    private static boolean canBeExpected(Class<?> type) {
        String name = type.getName();
        if (type.isSynthetic() || type.isAnonymousClass() || Proxy.isProxyClass(type) || type == Proxy.class) {
            return false;
        }
        // The iterator of a Stream happens to be a Consumer.
        return name.startsWith("java.")
                ? Modifier.isPublic(type.getModifiers()) && !name.startsWith("java.util.function.")
                : !name.startsWith("kotlin.sequences.") && !name.startsWith("kotlin.jvm.internal.");
    }

    private static boolean isPublic(Class<?> type) {
        // Kotlin compiles its anonymous and internal classes as public.
        return Modifier.isPublic(type.getModifiers())
                && !type.isAnonymousClass()
                && !type.getName().startsWith("kotlin.")
                && !Proxy.isProxyClass(type);
    }
}
