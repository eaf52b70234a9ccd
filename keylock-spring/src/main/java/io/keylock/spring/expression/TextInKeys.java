package io.keylock.spring.expression;

import io.keylock.Keys;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.Objects;
import java.util.SortedSet;
import org.jspecify.annotations.Nullable;
import org.springframework.core.KotlinDetector;
import org.springframework.core.convert.TypeDescriptor;
import org.springframework.expression.AccessException;
import org.springframework.expression.EvaluationContext;
import org.springframework.expression.EvaluationException;
import org.springframework.expression.MethodExecutor;
import org.springframework.expression.MethodResolver;
import org.springframework.expression.TypeConverter;
import org.springframework.expression.TypedValue;
import org.springframework.expression.spel.support.ReflectiveMethodResolver;
import org.springframework.expression.spel.support.StandardTypeConverter;

/**
 * Holds what an expression turns into text, as in {@code 'a:' + #member} or {@code #member.toString()}, to the rules for a
 * key's part. Once it is text, nothing shows where it came from.
 */
public final class TextInKeys implements TypeConverter, MethodResolver {

    /** Its message has no value in it. */
    @SuppressWarnings("serial")
    public static final class Refusal extends EvaluationException {
        Refusal(IllegalArgumentException cause) {
            super(String.valueOf(cause.getMessage()), cause);
        }
    }

    private final TypeConverter converter = new StandardTypeConverter();
    private final MethodResolver methods = new ReflectiveMethodResolver();
    private final String type;

    TextInKeys(String type) {
        this.type = type;
    }

    /** Where it cannot convert, {@code +} would call {@code toString} unseen. */
    @Override
    public boolean canConvert(@Nullable TypeDescriptor source, TypeDescriptor target) {
        return target.getType() == String.class || converter.canConvert(source, target);
    }

    @Override
    public @Nullable Object convertValue(
            @Nullable Object value, @Nullable TypeDescriptor source, TypeDescriptor target) {
        if (target.getType() == String.class) {
            check(value);
            if (isValueClass(value)) {
                return textOf(value);
            }
            if (!converter.canConvert(source, target)) {
                return String.valueOf(value);
            }
        }
        return converter.convertValue(value, source, target);
    }

    @Override
    public @Nullable MethodExecutor resolve(
            EvaluationContext context, Object target, String name, List<TypeDescriptor> argumentTypes)
            throws AccessException {
        MethodExecutor found = methods.resolve(context, target, name, argumentTypes);
        boolean printsTarget = name.equals("toString") && argumentTypes.isEmpty();
        boolean printsArguments = (target instanceof String || target == String.class || target == Objects.class)
                && List.of("format", "formatted", "valueOf", "toString").contains(name);
        if (found == null || !(printsTarget || printsArguments)) {
            return found;
        }
        return (called, receiver, arguments) -> {
            check(printsTarget ? receiver : arguments);
            return printsTarget && isValueClass(receiver)
                    ? new TypedValue(textOf(receiver))
                    : found.execute(called, receiver, arguments);
        };
    }

    private static boolean isValueClass(@Nullable Object value) {
        return value != null && KotlinDetector.isInlineClass(value.getClass());
    }

    private String textOf(@Nullable Object part) {
        return Keys.of(type, part).substring(type.length() + 1);
    }

    private void check(@Nullable Object value) {
        if (value == null || value instanceof CharSequence || value instanceof Number || value instanceof Enum) {
            return;
        }
        if (value instanceof Object[] array) {
            Arrays.stream(array).forEach(this::check);
        } else if (value instanceof Collection<?> all
                && (all instanceof List || all instanceof SortedSet || all.size() < 2)) {
            all.forEach(this::check);
        } else if (!value.getClass().isArray()) {
            try {
                Keys.of(type, "", value);
            } catch (IllegalArgumentException unstable) {
                throw new Refusal(unstable);
            }
        }
    }
}
