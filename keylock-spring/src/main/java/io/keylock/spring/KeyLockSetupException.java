package io.keylock.spring;

import java.lang.reflect.Method;
import java.util.Arrays;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Stops the start of an application whose locks could not work, with what is wrong and what to do about it. */
final class KeyLockSetupException extends IllegalStateException {
    private static final long serialVersionUID = 1L;

    private final String description;
    private final String action;

    KeyLockSetupException(String description, String action, @Nullable Throwable cause) {
        super(description + " " + action, cause);
        this.description = description;
        this.action = action;
    }

    /** The problem continues a sentence whose subject is the method. */
    KeyLockSetupException(Method method, String problem, String action, @Nullable Throwable cause) {
        this(subject(method) + " " + problem + ".", action, cause);
    }

    KeyLockSetupException(Method method, String problem, String action) {
        this(method, problem, action, null);
    }

    String description() {
        return description;
    }

    String action() {
        return action;
    }

    static String subject(Method method) {
        return Arrays.stream(method.getParameterTypes())
                .map(Class::getSimpleName)
                .collect(Collectors.joining(
                        ", ",
                        "@KeyLocked method " + method.getDeclaringClass().getName() + "." + method.getName() + "(",
                        ")"));
    }
}
