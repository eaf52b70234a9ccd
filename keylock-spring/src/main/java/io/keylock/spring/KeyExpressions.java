package io.keylock.spring;

import io.keylock.KeyLockSetupException;
import java.lang.reflect.Method;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.config.ConfigurableBeanFactory;
import org.springframework.context.expression.BeanFactoryResolver;
import org.springframework.core.DefaultParameterNameDiscoverer;
import org.springframework.core.ParameterNameDiscoverer;
import org.springframework.expression.EvaluationException;
import org.springframework.expression.ParseException;
import org.springframework.expression.spel.ExpressionState;
import org.springframework.expression.spel.SpelNode;
import org.springframework.expression.spel.ast.Assign;
import org.springframework.expression.spel.ast.BeanReference;
import org.springframework.expression.spel.ast.CompoundExpression;
import org.springframework.expression.spel.ast.FunctionReference;
import org.springframework.expression.spel.ast.Indexer;
import org.springframework.expression.spel.ast.InlineMap;
import org.springframework.expression.spel.ast.Projection;
import org.springframework.expression.spel.ast.PropertyOrFieldReference;
import org.springframework.expression.spel.ast.Selection;
import org.springframework.expression.spel.ast.TypeReference;
import org.springframework.expression.spel.ast.VariableReference;
import org.springframework.expression.spel.standard.SpelExpression;
import org.springframework.expression.spel.standard.SpelExpressionParser;
import org.springframework.expression.spel.support.StandardEvaluationContext;
import org.springframework.expression.spel.support.StandardTypeLocator;

/**
 * Parses key expressions, and checks every name in them that can be checked without a call. SpEL reads an unknown
 * variable as null, which in a key of several parts would go unnoticed.
 */
final class KeyExpressions {

    /** An expression that is ready for calls from any thread. */
    interface Parsed {
        @Nullable
        Object evaluate(@Nullable Object target, @Nullable Object[] arguments);
    }

    private static final Set<String> BUILT_IN_VARIABLES = Set.of("root", "this");

    private final SpelExpressionParser parser = new SpelExpressionParser();
    private final ParameterNameDiscoverer parameterNames = new DefaultParameterNameDiscoverer();
    private final StandardEvaluationContext shared = new StandardEvaluationContext();
    private final ConfigurableBeanFactory beans;

    KeyExpressions(ConfigurableBeanFactory beans) {
        this.beans = beans;
        shared.setBeanResolver(new BeanFactoryResolver(beans));
        shared.setTypeLocator(new StandardTypeLocator(beans.getBeanClassLoader()));
    }

    /** The source is the attribute as it was written, for messages. */
    Parsed parse(Declaration declaration, String source, String text) {
        SpelExpression expression;
        try {
            expression = parser.parseRaw(text);
        } catch (ParseException | EvaluationException | IllegalArgumentException | IllegalStateException e) {
            throw declaration.refused(
                    "has a syntax error in " + source + ": " + e.getMessage(),
                    "Write a SpEL expression such as #id, #order.id or {#tenant, #id}, with no #{ } around it.",
                    e);
        }
        Map<String, Integer> variables = variablesOf(declaration);
        SpelNode tree = expression.getAST();
        new NameCheck(declaration, source, variables).check(tree, true);
        if (tree instanceof VariableReference) {
            // The usual key is one argument, which needs no interpreter.
            Integer position = variables.get(tree.toStringAST().substring(1));
            if (position != null) {
                int index = position;
                return (target, arguments) -> arguments[index];
            }
        }
        return (target, arguments) -> expression.getValue(
                new CallContext(shared, variables, new CallContext.Root(declaration, target, arguments)));
    }

    /** Where an override renames parameters, the names beside the annotation win. */
    private Map<String, Integer> variablesOf(Declaration declaration) {
        Map<String, Integer> variables = new LinkedHashMap<>();
        for (Method method : List.of(declaration.annotated(), declaration.method())) {
            String[] names = parameterNames.getParameterNames(method);
            for (int i = 0; names != null && i < names.length; i++) {
                variables.putIfAbsent(names[i], i);
            }
        }
        for (String prefix : List.of("p", "a")) {
            for (int i = 0; i < declaration.method().getParameterCount(); i++) {
                variables.putIfAbsent(prefix + i, i);
            }
        }
        variables.keySet().removeAll(BUILT_IN_VARIABLES);
        return variables;
    }

    private final class NameCheck {
        private final Declaration declaration;
        private final String source;
        private final Map<String, Integer> variables;

        NameCheck(Declaration declaration, String source, Map<String, Integer> variables) {
            this.declaration = declaration;
            this.source = source;
            this.variables = variables;
        }

        /** {@code onRoot} is whether a bare name at this node would be a property of the root object. */
        void check(SpelNode node, boolean onRoot) {
            if (node instanceof VariableReference) {
                checkVariable(node.toStringAST().substring(1));
            } else if (node instanceof PropertyOrFieldReference property && onRoot) {
                checkBareName(property.getName());
            } else if (node instanceof BeanReference bean && !beans.containsBean(bean.getName())) {
                throw refused("the unknown bean @" + bean.getName(), "Correct the name, or declare the bean.");
            } else if (node instanceof TypeReference) {
                checkType(node);
            } else if (node instanceof FunctionReference) {
                throw refused(
                        "the unknown function " + node.toStringAST(), "Call a bean instead, as in @ids.of(#order).");
            } else if (node instanceof Assign) {
                throw refused("an assignment", "A key only reads its arguments. To compare, write ==.");
            }
            boolean ownScope = node instanceof Projection
                    || node instanceof Selection
                    || node instanceof Indexer
                    || node instanceof InlineMap;
            for (int i = 0; i < node.getChildCount(); i++) {
                SpelNode child = node.getChild(i);
                boolean member =
                        node instanceof CompoundExpression && i > 0 && child instanceof PropertyOrFieldReference;
                check(child, onRoot && !ownScope && !member);
            }
        }

        private void checkVariable(String name) {
            if (!variables.containsKey(name) && !BUILT_IN_VARIABLES.contains(name)) {
                String known =
                        variables.keySet().stream().map(each -> "#" + each).collect(Collectors.joining(", "));
                throw refused(
                        "the unknown variable #" + name,
                        (known.isEmpty() ? "The method has no parameters." : "Use one of " + known + ".")
                                + " Parameter names are known only if the class is compiled with -parameters;"
                                + " #p0, the first argument, needs no name.");
            }
        }

        private void checkBareName(String name) {
            if (!CallContext.Root.PROPERTIES.contains(name)) {
                throw refused(
                        "the unknown name " + name,
                        "Write #" + name + " for a parameter, or '" + name + "' for a fixed text.");
            }
        }

        private void checkType(SpelNode node) {
            try {
                node.getValue(new ExpressionState(shared));
            } catch (EvaluationException e) {
                throw refused("the unknown type " + node.toStringAST(), "Give the class with its package.");
            }
        }

        private KeyLockSetupException refused(String what, String action) {
            return declaration.refused("has " + what + " in " + source, action);
        }
    }
}
