package io.keylock.spring.expression;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;
import org.springframework.expression.AccessException;
import org.springframework.expression.EvaluationContext;
import org.springframework.expression.PropertyAccessor;
import org.springframework.expression.TypedValue;
import org.springframework.expression.spel.SpelNode;
import org.springframework.expression.spel.ast.CompoundExpression;
import org.springframework.expression.spel.ast.PropertyOrFieldReference;
import org.springframework.expression.spel.ast.VariableReference;
import org.springframework.expression.spel.support.ReflectivePropertyAccessor;

/**
 * The usual key, an argument or a path of properties from one, read without the interpreter but by SpEL's own accessors.
 * Where a step is not an ordinary read that succeeds, the interpreter takes over, so that results and errors are its own.
 * No getter runs twice.
 */
final class PropertyPath {

    /** Evaluates the whole expression. */
    interface Interpreter {
        /** Asks these accessors for properties, in their order. */
        @Nullable
        Object evaluate(@Nullable Object target, @Nullable Object[] arguments, List<PropertyAccessor> accessors);
    }

    private record Step(String name, Map<Class<?>, PropertyAccessor> readers) {}

    private final ReflectivePropertyAccessor reflection = new ReflectivePropertyAccessor();
    private final int argument;
    private final Step[] steps;
    private final EvaluationContext context;
    private final Interpreter interpreter;

    private PropertyPath(int argument, List<Step> steps, EvaluationContext context, Interpreter interpreter) {
        this.argument = argument;
        this.steps = steps.toArray(Step[]::new);
        this.context = context;
        this.interpreter = interpreter;
    }

    /** Null if the expression is anything else. */
    static @Nullable PropertyPath of(
            SpelNode tree, Map<String, Integer> variables, EvaluationContext context, Interpreter interpreter) {
        boolean compound = tree instanceof CompoundExpression;
        SpelNode first = compound ? tree.getChild(0) : tree;
        Integer argument = first instanceof VariableReference
                ? variables.get(first.toStringAST().substring(1))
                : null;
        if (argument == null) {
            return null;
        }
        List<Step> steps = new ArrayList<>();
        for (int i = 1; compound && i < tree.getChildCount(); i++) {
            if (!(tree.getChild(i) instanceof PropertyOrFieldReference property)) {
                return null;
            }
            steps.add(new Step(property.getName(), new ConcurrentHashMap<>()));
        }
        return new PropertyPath(argument, steps, context, interpreter);
    }

    @Nullable
    Object evaluate(@Nullable Object target, @Nullable Object[] arguments) {
        Object value = arguments[argument];
        for (int done = 0; done < steps.length; done++) {
            Step step = steps[done];
            PropertyAccessor reader = value == null ? null : readerOf(step, value);
            if (reader == null) {
                return interpret(target, arguments, new Replay(done, value, null));
            }
            try {
                value = reader.read(context, value, step.name()).getValue();
            } catch (AccessException failure) {
                return interpret(target, arguments, new Replay(done, value, failure));
            }
        }
        return value;
    }

    private @Nullable PropertyAccessor readerOf(Step step, Object owner) {
        PropertyAccessor known = step.readers().get(owner.getClass());
        // What these two have depends on more than their class: static members, and since Spring 7 the content.
        if (known != null || owner instanceof Class || owner instanceof Optional) {
            return known;
        }
        try {
            if (!reflection.canRead(context, owner, step.name())) {
                return null;
            }
        } catch (AccessException | RuntimeException forTheInterpreterToReport) {
            return null;
        }
        PropertyAccessor reader = reflection.createOptimalAccessor(context, owner, step.name());
        step.readers().put(owner.getClass(), reader);
        return reader;
    }

    private @Nullable Object interpret(@Nullable Object target, @Nullable Object[] arguments, Replay replay) {
        try {
            return interpreter.evaluate(target, arguments, List.of(replay, reflection));
        } finally {
            // The parsed expression remembers its last accessor, and must not keep an argument alive through it.
            replay.reached = null;
            replay.failure = null;
        }
    }

    /** Leads the interpreter past the steps that are done to the value they reached, and then to the failure, if any. */
    private static final class Replay implements PropertyAccessor {
        private static final TypedValue ON_THE_WAY = new TypedValue(new Object());

        private int stepsLeft;
        private @Nullable Object reached;
        private @Nullable AccessException failure;

        Replay(int steps, @Nullable Object reached, @Nullable AccessException failure) {
            this.stepsLeft = steps;
            this.reached = reached;
            this.failure = failure;
        }

        @Override
        public Class<?> @Nullable [] getSpecificTargetClasses() {
            return null;
        }

        @Override
        public boolean canRead(EvaluationContext context, @Nullable Object target, String name) {
            return stepsLeft > 0 || failure != null;
        }

        @Override
        public TypedValue read(EvaluationContext context, @Nullable Object target, String name) throws AccessException {
            if (stepsLeft == 0 && failure != null) {
                throw failure;
            }
            return --stepsLeft == 0 ? new TypedValue(reached) : ON_THE_WAY;
        }

        @Override
        public boolean canWrite(EvaluationContext context, @Nullable Object target, String name) {
            return false;
        }

        @Override
        public void write(EvaluationContext context, @Nullable Object target, String name, @Nullable Object value)
                throws AccessException {
            throw new AccessException("A key only reads");
        }
    }
}
