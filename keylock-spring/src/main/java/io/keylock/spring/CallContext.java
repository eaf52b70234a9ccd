package io.keylock.spring;

import java.lang.reflect.Method;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.springframework.expression.BeanResolver;
import org.springframework.expression.ConstructorResolver;
import org.springframework.expression.EvaluationContext;
import org.springframework.expression.MethodResolver;
import org.springframework.expression.OperatorOverloader;
import org.springframework.expression.PropertyAccessor;
import org.springframework.expression.TypeComparator;
import org.springframework.expression.TypeConverter;
import org.springframework.expression.TypeLocator;
import org.springframework.expression.TypedValue;

/**
 * What a key expression sees of one call. Spring's {@code MethodBasedEvaluationContext} would look up parameter names
 * and fill a map on every call; this reads the argument array, and shares its resolvers and their caches.
 */
final class CallContext implements EvaluationContext {
    private final EvaluationContext shared;
    private final Map<String, Integer> variables;
    private final Root root;

    CallContext(EvaluationContext shared, Map<String, Integer> variables, Root root) {
        this.shared = shared;
        this.variables = variables;
        this.root = root;
    }

    @Override
    public TypedValue getRootObject() {
        return new TypedValue(root);
    }

    @Override
    public @Nullable Object lookupVariable(String name) {
        Integer index = variables.get(name);
        return index == null ? null : root.arguments[index];
    }

    @Override
    public boolean isAssignmentEnabled() {
        return false;
    }

    @Override
    public void setVariable(String name, @Nullable Object value) {
        throw new UnsupportedOperationException("A key expression only reads its arguments");
    }

    @Override
    public List<PropertyAccessor> getPropertyAccessors() {
        return shared.getPropertyAccessors();
    }

    @Override
    public List<ConstructorResolver> getConstructorResolvers() {
        return shared.getConstructorResolvers();
    }

    @Override
    public List<MethodResolver> getMethodResolvers() {
        return shared.getMethodResolvers();
    }

    @Override
    public @Nullable BeanResolver getBeanResolver() {
        return shared.getBeanResolver();
    }

    @Override
    public TypeLocator getTypeLocator() {
        return shared.getTypeLocator();
    }

    @Override
    public TypeConverter getTypeConverter() {
        return shared.getTypeConverter();
    }

    @Override
    public TypeComparator getTypeComparator() {
        return shared.getTypeComparator();
    }

    @Override
    public OperatorOverloader getOperatorOverloader() {
        return shared.getOperatorOverloader();
    }

    /** {@code #root}, with the properties that it has in {@code @Cacheable}. SpEL finds only public getters. */
    static final class Root {
        static final Set<String> PROPERTIES = Set.of("method", "methodName", "target", "targetClass", "args");

        private final Declaration declaration;
        private final @Nullable Object target;
        private final @Nullable Object[] arguments;

        Root(Declaration declaration, @Nullable Object target, @Nullable Object[] arguments) {
            this.declaration = declaration;
            this.target = target;
            this.arguments = arguments;
        }

        public Method getMethod() {
            return declaration.method();
        }

        public String getMethodName() {
            return declaration.method().getName();
        }

        public @Nullable Object getTarget() {
            return target;
        }

        public Class<?> getTargetClass() {
            return declaration.beanClass();
        }

        public @Nullable Object[] getArgs() {
            return arguments;
        }
    }
}
