package io.keylock.spring.method;

import io.keylock.Keys;
import io.keylock.spring.KeyLocked;
import io.keylock.spring.expression.KeyExpressions;
import io.keylock.spring.expression.TextInKeys;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BooleanSupplier;
import java.util.function.IntUnaryOperator;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.springframework.core.NestedExceptionUtils;
import org.springframework.expression.EvaluationException;
import org.springframework.util.ObjectUtils;

/** Turns the arguments of a call into the keys that it locks. */
public final class MethodKeys {
    /** Quoted text, or else a name with any sign before it. */
    private static final Pattern TOKEN = Pattern.compile("'[^']*'|\"[^\"]*\"|[#.@]?[\\p{L}_$][\\p{L}\\p{N}_$]*|\\S");

    /** What differs between two methods, whatever their arguments. */
    private static final Set<String> OF_THE_METHOD = Set.of("#root", "method", "methodName", "args");

    private final Declaration declaration;
    private final String type;
    private final String keyOfType;
    private final boolean onePerElement;
    private final String text;
    private final Map<String, Integer> variables;
    private final String source;
    private final KeyExpressions.@Nullable Parsed expression;
    private final BooleanSupplier masked;

    MethodKeys(Declaration declaration, KeyExpressions expressions, BooleanSupplier masked) {
        this(
                declaration,
                expressions,
                masked,
                declaration.attributes().type(),
                declaration.attributes().keys().isEmpty() ? "key" : "keys",
                textOf(declaration));
    }

    /** For the expression {@code text}, which is the annotation's {@code attribute}. */
    public MethodKeys(
            Declaration declaration,
            KeyExpressions expressions,
            BooleanSupplier masked,
            String type,
            String attribute,
            String text) {
        this.masked = masked;
        this.declaration = declaration;
        this.type = type;
        try {
            this.keyOfType = Keys.of(type);
        } catch (IllegalArgumentException e) {
            throw declaration.refused(
                    "has type = \"" + type + "\", which is not a key type",
                    "Use a short name of A-Z, a-z, 0-9, '_', '.' and '-', such as \"order\". What varies goes in key.",
                    e);
        }
        this.onePerElement = attribute.equals("keys");
        this.text = text;
        this.variables = expressions.variablesOf(declaration);
        this.source = attribute + " = \"" + text + "\"";
        this.expression = text.isEmpty() ? null : expressions.parse(declaration, type, source, text);
    }

    private static String textOf(Declaration declaration) {
        KeyLocked attributes = declaration.attributes();
        boolean onePerElement = !attributes.keys().isEmpty();
        if (onePerElement && !attributes.key().isEmpty()) {
            throw declaration.refused(
                    "has both key and keys",
                    "Keep key for one lock, or keys for one lock for each element of a collection.");
        }
        return onePerElement ? attributes.keys() : attributes.key();
    }

    /** Throws {@link IllegalArgumentException} if the arguments give no usable key. */
    List<String> of(@Nullable Object target, @Nullable Object[] arguments) {
        if (!onePerElement) {
            return List.of(only(target, arguments));
        }
        Object value = valueOf(target, arguments);
        List<String> keys = new ArrayList<>();
        for (Object element : elementsOf(value)) {
            keys.add(keyOf(element));
        }
        return keys;
    }

    /** Whether each call has exactly one key. */
    boolean areSingle() {
        return !onePerElement;
    }

    /** As {@link #of}, if they {@linkplain #areSingle are single}. */
    String only(@Nullable Object target, @Nullable Object[] arguments) {
        if (expression == null) {
            return keyOfType;
        }
        Object value = valueOf(target, arguments);
        // The usual key, as Keys.of gives it, without checking the type again.
        return value instanceof Long id ? keyOfType + id.longValue() : keyOf(value);
    }

    /** What the expression gives, before it is made a key. */
    public @Nullable Object valueOf(@Nullable Object target, @Nullable Object[] arguments) {
        try {
            return expression == null ? null : expression.evaluate(target, arguments);
        } catch (TextInKeys.Refusal e) {
            throw unusable(e.getMessage(), e);
        } catch (EvaluationException e) {
            if (masked.getAsBoolean()) {
                throw unusable(
                        "It threw "
                                + NestedExceptionUtils.getMostSpecificCause(e)
                                        .getClass()
                                        .getName()
                                + ", whose message may quote an argument. keylock.mask-keys hides that.",
                        null);
            }
            throw unusable(e.getMessage(), e);
        }
    }

    /**
     * Whether a call from {@code caller} wants just the keys that the caller holds.
     *
     * @param passed for each argument, the position of the caller's parameter that it is, or -1
     */
    public boolean areHeldBy(MethodKeys caller, List<Integer> passed) {
        List<String> wanted = tokens(passed::get);
        return type.equals(caller.type)
                // The key is not all that such a call needs: it would run in every call, whatever its period.
                && declaration.attributes().oncePer().isEmpty()
                && onePerElement == caller.onePerElement
                && managerName().equals(caller.managerName())
                && wanted.stream().noneMatch(token -> OF_THE_METHOD.contains(token) || token.equals("#"))
                && wanted.equals(caller.tokens(position -> position));
    }

    /** The expression with positions in place of its parameters' names. */
    private List<String> tokens(IntUnaryOperator renumbered) {
        return TOKEN.matcher(text)
                .results()
                .map(match -> {
                    String token = match.group();
                    Integer position = token.startsWith("#") ? variables.get(token.substring(1)) : null;
                    return position == null ? token : "#" + renumbered.applyAsInt(position);
                })
                .toList();
    }

    private String managerName() {
        return declaration.attributes().manager().strip();
    }

    public String keyOf(@Nullable Object value) {
        try {
            return Keys.of(type, value);
        } catch (IllegalArgumentException e) {
            throw unusable(e.getMessage(), e);
        }
    }

    private Iterable<?> elementsOf(@Nullable Object value) {
        if (value instanceof Iterable<?> elements) {
            return elements;
        }
        if (ObjectUtils.isArray(value)) {
            return Arrays.asList(ObjectUtils.toObjectArray(value));
        }
        throw unusable(
                "It needs a collection or an array, but got "
                        + (value == null
                                ? "null."
                                : "a " + value.getClass().getTypeName() + ". For one lock, use key."),
                null);
    }

    private IllegalArgumentException unusable(@Nullable String why, @Nullable Throwable cause) {
        return new IllegalArgumentException(
                declaration.subject() + " did not run, because " + source + " gave no key. " + why, cause);
    }
}
