package io.keylock.spring;

import java.lang.reflect.Method;
import java.util.Arrays;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/** The types that a bean's methods may be declared in. */
final class Hierarchy {
    private Hierarchy() {}

    /** The classes from the bottom up, then their interfaces. */
    static Set<Class<?>> of(Class<?> beanClass) {
        Set<Class<?>> types = new LinkedHashSet<>();
        for (Class<?> type = beanClass; type != null; type = type.getSuperclass()) {
            types.add(type);
        }
        List.copyOf(types).forEach(type -> addInterfaces(type, types));
        return types;
    }

    private static void addInterfaces(Class<?> type, Set<Class<?>> types) {
        for (Class<?> implemented : type.getInterfaces()) {
            if (types.add(implemented)) {
                addInterfaces(implemented, types);
            }
        }
    }

    /** Those of the type and of its supertypes, overridden ones included, in the order of {@link #of}. */
    static Stream<Method> methods(Class<?> type) {
        return of(type).stream().map(Hierarchy::declaredMethods).flatMap(Arrays::stream);
    }

    static Method[] declaredMethods(Class<?> type) {
        try {
            return type.getDeclaredMethods();
        } catch (NoClassDefFoundError optionalDependency) {
            // Spring cannot make or proxy such a bean either, and says so if it is ever asked to.
            return new Method[0];
        }
    }
}
