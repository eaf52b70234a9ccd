package io.keylock.spring.expression;

import static org.assertj.core.api.Assertions.assertThat;

import io.keylock.KeyLockSetupException;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.beans.factory.support.DefaultListableBeanFactory;
import org.springframework.expression.spel.standard.SpelExpressionParser;
import org.springframework.expression.spel.support.StandardEvaluationContext;
import org.springframework.util.ReflectionUtils;

/** One parsed path meets arguments of every shape in turn, and must do just what SpEL does with each. */
@SuppressWarnings({"UnusedMethod", "UnusedVariable", "EffectivelyPrivate"}) // Expressions read them.
class PropertyPathTest {
    private final List<String> reads = new ArrayList<>();

    private record Link(Object next) {}

    private static final class WithField {
        public final Object next = new Link("behind a field");
    }

    public static final class WithStatic {
        public static final Object next = new Link("static");
    }

    private class Bean {
        private final Object next;

        Bean(Object next) {
            this.next = next;
        }

        public Object getNext() {
            reads.add("next");
            return next;
        }
    }

    private final class Failing extends Bean {
        Failing() {
            super(null);
        }

        @Override
        public Object getNext() {
            reads.add("failing");
            throw new IllegalStateException("read " + reads.size());
        }
    }

    private static final class Site implements ExpressionSite {
        @Override
        public Class<?> beanClass() {
            return Object.class;
        }

        @Override
        public Method method() {
            return ReflectionUtils.findMethod(Object.class, "equals", Object.class);
        }

        @Override
        public Method annotated() {
            return method();
        }

        @Override
        public KeyLockSetupException refused(String problem, String action, Throwable cause) {
            return new KeyLockSetupException(problem, action);
        }
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "#p0",
                "#p0.next",
                "#p0.next.next",
                "#p0.next.next.next",
                "#p0?.next?.next?.next",
                "#p0.next?.next.next",
                "#p0.next.length",
                "#p0.next.empty",
                "#p0.next.name",
                "#p0.class.simpleName",
                "#p0.next['next']"
            })
    void givesSpelsResultsAndErrorsWithTheSameReads(String text) {
        KeyExpressions.Parsed parsed =
                new KeyExpressions(new DefaultListableBeanFactory()).parse(new Site(), "type", text, text);
        List<Object> ends = Arrays.asList(
                7L,
                null,
                "text",
                new Link(1),
                new WithField(),
                WithStatic.class,
                String.class,
                new WithStatic(),
                new Failing(),
                Map.of("next", 2),
                new HashMap<>(),
                new int[3],
                new String[2],
                Optional.of(new Link(3)),
                Optional.empty(),
                Thread.State.NEW);
        for (int round = 0; round < 2; round++) {
            for (Object end : ends) {
                for (Object argument :
                        Arrays.asList(end, new Bean(end), new Link(new Bean(end)), new Bean(new Bean(new Link(end))))) {
                    StandardEvaluationContext context = new StandardEvaluationContext();
                    context.setVariable("p0", argument);

                    assertThat(outcomeOf(() -> parsed.evaluate(this, new Object[] {argument})))
                            .isEqualTo(outcomeOf(() ->
                                    new SpelExpressionParser().parseRaw(text).getValue(context)));
                }
            }
        }
    }

    private List<Object> outcomeOf(Supplier<Object> evaluation) {
        reads.clear();
        List<Object> outcome = new ArrayList<>();
        try {
            outcome.add(evaluation.get());
        } catch (RuntimeException failure) {
            for (Throwable each = failure; each != null; each = each.getCause()) {
                outcome.add(each.toString());
            }
        }
        outcome.addAll(reads);
        return outcome;
    }
}
