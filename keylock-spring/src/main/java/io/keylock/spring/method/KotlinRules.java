package io.keylock.spring.method;

import java.util.Arrays;
import org.springframework.core.KotlinDetector;
import org.springframework.core.MethodParameter;
import org.springframework.util.ClassUtils;

/** What Kotlin adds to a method's declaration. It names no class of Kotlin's, which most applications lack. */
final class KotlinRules {
    private static final boolean HAS_BRIDGE = KotlinDetector.isKotlinReflectPresent()
            && ClassUtils.isPresent("kotlinx.coroutines.reactor.MonoKt", KotlinRules.class.getClassLoader());

    private KotlinRules() {}

    static boolean suspends(Declaration declaration) {
        return Arrays.stream(declaration.method().getParameterTypes())
                .anyMatch(type -> type.getName().equals("kotlin.coroutines.Continuation"));
    }

    /** Whether its work runs in a coroutine. Refuses it if its keys could not be held until that has ended. */
    static boolean isLockedCoroutine(Declaration declaration) {
        boolean suspends = suspends(declaration);
        if (!suspends && !declaration.method().getReturnType().getName().equals("kotlinx.coroutines.flow.Flow")) {
            return false;
        }
        if (declaration.isLock()
                && !declaration.woven()
                && HAS_BRIDGE
                && KotlinDetector.isKotlinType(declaration.method().getDeclaringClass())) {
            return true;
        }
        String blocking = "a blocking function, and call that with withContext(Dispatchers.IO).";
        throw declaration.refused(
                (suspends ? "is a suspend function" : "returns a Flow") + ", so its " + declaration.guard()
                        + " would end before the work does",
                declaration.isLock()
                        ? "Write it in Kotlin, add kotlin-reflect and kotlinx-coroutines-reactor, and do not weave its class. Or lock "
                                + blocking
                        : "Annotate " + blocking);
    }

    /** Whether its Kotlin result type is Unit or allows null. */
    static boolean mayGiveNothing(Declaration declaration) {
        if (!KotlinDetector.isKotlinType(declaration.method().getDeclaringClass())) {
            return false;
        }
        MethodParameter result = new MethodParameter(declaration.method(), -1);
        return result.isOptional()
                || (suspends(declaration)
                        && result.getGenericParameterType().getTypeName().equals("kotlin.Unit"));
    }
}
