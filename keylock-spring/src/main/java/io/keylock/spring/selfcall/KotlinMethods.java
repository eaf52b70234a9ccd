package io.keylock.spring.selfcall;

import java.util.Arrays;
import org.jspecify.annotations.Nullable;
import org.springframework.asm.Type;

/** The static methods that Kotlin compiles beside a function. Each takes the function's receiver first. */
final class KotlinMethods {
    private static final String DEFAULTS = "$default";
    private static final String SUSPEND_BODY = "$suspendImpl";

    private KotlinMethods() {}

    /** The function that this method calls once it has filled in the default arguments, if it is such a method. */
    static @Nullable Member calledWithDefaults(Member method) {
        Type[] parameters = Type.getArgumentTypes(method.descriptor());
        if (!method.name().endsWith(DEFAULTS) || parameters.length < 4) {
            return null;
        }
        String receiver = parameters[0].getInternalName();
        if (!method.owner().equals(receiver) && !method.owner().equals(receiver + "$DefaultImpls")) {
            return null;
        }
        // The function's own parameters are followed by a mask for every 32 of them, and by a marker.
        int masks = (parameters.length - 2 + 32) / 33;
        return function(receiver, method, DEFAULTS, masks + 1);
    }

    /** The open suspend function whose body this method is, if it is one. */
    static @Nullable Member withBody(Member method) {
        return method.name().endsWith(SUSPEND_BODY) ? function(method.owner(), method, SUSPEND_BODY, 0) : null;
    }

    static boolean suspends(Member method) {
        return method.descriptor().contains("Lkotlin/coroutines/Continuation;)");
    }

    /** Such a class calls its function only to go on with a call that has begun. */
    static boolean isContinuation(@Nullable String superclass) {
        return "kotlin/coroutines/jvm/internal/ContinuationImpl".equals(superclass);
    }

    private static Member function(String owner, Member method, String suffix, int addedParameters) {
        Type[] parameters = Type.getArgumentTypes(method.descriptor());
        return new Member(
                owner,
                method.name().substring(0, method.name().length() - suffix.length()),
                Type.getMethodDescriptor(
                        Type.getReturnType(method.descriptor()),
                        Arrays.copyOfRange(parameters, 1, parameters.length - addedParameters)));
    }
}
