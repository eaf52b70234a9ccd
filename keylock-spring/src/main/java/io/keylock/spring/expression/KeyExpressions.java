package io.keylock.spring.expression;

import java.lang.reflect.Method;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.config.ConfigurableBeanFactory;
import org.springframework.context.expression.BeanFactoryResolver;
import org.springframework.context.expression.MethodBasedEvaluationContext;
import org.springframework.core.DefaultParameterNameDiscoverer;
import org.springframework.core.ParameterNameDiscoverer;
import org.springframework.expression.EvaluationException;
import org.springframework.expression.ParseException;
import org.springframework.expression.PropertyAccessor;
import org.springframework.expression.spel.SpelNode;
import org.springframework.expression.spel.standard.SpelExpression;
import org.springframework.expression.spel.standard.SpelExpressionParser;
import org.springframework.expression.spel.support.StandardEvaluationContext;
import org.springframework.expression.spel.support.StandardTypeLocator;

/** Parses key expressions, and binds their variables to a method's parameters. */
public final class KeyExpressions {

    /** An expression that is ready for calls from any thread. */
    public interface Parsed {
        @Nullable
        Object evaluate(@Nullable Object target, @Nullable Object[] arguments);
    }

    private final SpelExpressionParser parser = new SpelExpressionParser();
    private final ParameterNameDiscoverer parameterNames = new DefaultParameterNameDiscoverer();
    private final ConfigurableBeanFactory beans;

    public KeyExpressions(ConfigurableBeanFactory beans) {
        this.beans = beans;
    }

    /** The source is the attribute as it was written, for messages. */
    @SuppressWarnings("NullAway") // Spring 6 does not declare that an argument may be null.
    public Parsed parse(ExpressionSite site, String type, String source, String text) {
        SpelExpression expression;
        try {
            expression = parser.parseRaw(text);
        } catch (ParseException | EvaluationException | IllegalArgumentException | IllegalStateException e) {
            throw site.refused(
                    "has a syntax error in " + source + ": " + e.getMessage(),
                    "Write a SpEL expression such as #id, #order.id or {#tenant, #id}, with no #{ } around it.",
                    e);
        }
        Map<String, Integer> variables = variablesOf(site);
        StandardEvaluationContext shared = contextFor(type);
        SpelNode tree = expression.getAST();
        new NameCheck(beans, shared, site, source, variables).check(tree, true);
        PropertyPath.Interpreter interpreter = (target, arguments, accessors) -> {
            StandardEvaluationContext call =
                    new MethodBasedEvaluationContext(
                            new KeyRoot(site, target, arguments), site.method(), arguments, parameterNames) {
                        /** Spring binds the names of one method, and an override may rename its parameters. */
                        @Override
                        protected void lazyLoadArguments() {
                            variables.forEach((name, index) -> setVariable(name, arguments[index]));
                        }

                        @Override
                        public boolean isAssignmentEnabled() {
                            return false;
                        }
                    };
            shared.applyDelegatesTo(call);
            call.setPropertyAccessors(accessors);
            return expression.getValue(call);
        };
        PropertyPath path = PropertyPath.of(tree, variables, shared, interpreter);
        List<PropertyAccessor> usual = List.copyOf(shared.getPropertyAccessors());
        return path != null ? path::evaluate : (target, arguments) -> interpreter.evaluate(target, arguments, usual);
    }

    private StandardEvaluationContext contextFor(String type) {
        StandardEvaluationContext context = new StandardEvaluationContext();
        TextInKeys text = new TextInKeys(type);
        context.setBeanResolver(new BeanFactoryResolver(beans));
        context.setTypeLocator(new StandardTypeLocator(beans.getBeanClassLoader()));
        context.setTypeConverter(text);
        context.setMethodResolvers(List.of(text));
        return context;
    }

    /** Where an override renames parameters, the names beside the annotation win. */
    public Map<String, Integer> variablesOf(ExpressionSite site) {
        Map<String, Integer> variables = new LinkedHashMap<>();
        for (Method method : List.of(site.annotated(), site.method())) {
            String[] names = parameterNames.getParameterNames(method);
            for (int i = 0; names != null && i < names.length; i++) {
                variables.putIfAbsent(names[i], i);
            }
        }
        for (String prefix : List.of("p", "a")) {
            for (int i = 0; i < site.method().getParameterCount(); i++) {
                variables.putIfAbsent(prefix + i, i);
            }
        }
        variables.keySet().removeAll(NameCheck.BUILT_IN_VARIABLES);
        return variables;
    }
}
