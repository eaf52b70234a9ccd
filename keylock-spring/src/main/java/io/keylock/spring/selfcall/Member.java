package io.keylock.spring.selfcall;

import io.keylock.spring.method.Hierarchy;
import java.lang.reflect.Method;
import java.util.Arrays;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.springframework.asm.Type;
import org.springframework.core.BridgeMethodResolver;
import org.springframework.util.ClassUtils;

/** A method as a class file names it. */
record Member(String owner, String name, String descriptor) {
    static Member of(Method method) {
        return new Member(
                Type.getInternalName(method.getDeclaringClass()), method.getName(), Type.getMethodDescriptor(method));
    }

    /** Null for a constructor, and for a method of an inner class. */
    @Nullable
    Method in(Class<?> beanClass) {
        return Hierarchy.of(beanClass).stream()
                .filter(type -> isOf(type))
                .flatMap(Hierarchy::methods)
                .filter(method -> method.getName().equals(name())
                        && Type.getMethodDescriptor(method).equals(descriptor()))
                .findFirst()
                .map(BridgeMethodResolver::findBridgedMethod)
                .orElse(null);
    }

    boolean isOf(Class<?> type) {
        return Type.getInternalName(type).equals(owner());
    }

    String describe() {
        return Arrays.stream(Type.getArgumentTypes(descriptor()))
                .map(type -> ClassUtils.getShortName(type.getClassName()))
                .collect(Collectors.joining(", ", owner().replace('/', '.') + "." + name() + "(", ")"));
    }
}
