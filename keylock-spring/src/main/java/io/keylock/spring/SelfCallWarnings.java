package io.keylock.spring;

import io.keylock.spring.SelfCalls.Call;
import io.keylock.spring.SelfCalls.Member;
import java.io.IOException;
import java.lang.System.Logger;
import java.lang.System.Logger.Level;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.support.AopUtils;
import org.springframework.asm.Type;
import org.springframework.core.BridgeMethodResolver;
import org.springframework.util.ClassUtils;

/** Warns, once in a context, of each call by which a bean reaches its own locked method without the lock. */
final class SelfCallWarnings {
    private static final Logger LOG = System.getLogger(KeyLocked.class.getName());
    private static final String OTHERWISE = "Call it from another bean, or lock with ExclusiveSection.run";

    private final LockedMethods methods;
    private final Set<Class<?>> checked = ConcurrentHashMap.newKeySet();

    /** Beans with a common superclass share its calls. */
    private final Set<String> logged = ConcurrentHashMap.newKeySet();

    SelfCallWarnings(LockedMethods methods) {
        this.methods = methods;
    }

    void check(Class<?> beanClass) {
        // A bean that is itself a JDK proxy, such as a repository, has no code of its own.
        if (Proxy.isProxyClass(beanClass) || !checked.add(beanClass)) {
            return;
        }
        List<Call> calls = read(Hierarchy.of(beanClass));
        Set<String> names = methods.of(beanClass).stream()
                .map(locked -> locked.declaration().method().getName())
                .collect(Collectors.toSet());
        for (Call call : calls) {
            Method callee = names.contains(call.callee().name()) ? resolve(call.callee(), beanClass) : null;
            LockedMethod locked = callee == null ? null : methods.find(callee, beanClass);
            if (callee == null || locked == null) {
                continue;
            }
            Method caller = resolve(call.caller(), beanClass);
            if (caller != null) {
                boolean continuesOverride = !call.virtual() && locked.equals(methods.find(caller, beanClass));
                if (continuesOverride || neverRuns(caller, beanClass, calls)) {
                    continue;
                }
            }
            String remedy = remedy(call, callee, locked.declaration());
            if (remedy != null) {
                warn(call, locked.declaration().method(), remedy);
            }
        }
    }

    private static List<Call> read(Set<Class<?>> types) {
        List<Call> calls = new ArrayList<>();
        for (Class<?> type : types) {
            // Or every Consumer would be blamed for andThen, which it cannot change.
            if (type.getName().startsWith("java.")) {
                continue;
            }
            try {
                calls.addAll(SelfCalls.in(type, types));
            } catch (IOException | RuntimeException unreadable) {
                // A generated class has no file, and an encrypted one or a future format must not stop the application.
                LOG.log(Level.DEBUG, () -> "Cannot look for self-calls in " + type.getName(), unreadable);
            }
        }
        return calls;
    }

    /** Null if the aspect takes this call's lock. */
    private static @Nullable String remedy(Call call, Method callee, Declaration declaration) {
        Method method = declaration.method();
        boolean inConstructor = call.caller().name().equals("<init>")
                && !call.deferred()
                && Hierarchy.of(declaration.beanClass()).stream().anyMatch(type -> isOwner(type, call.caller()));
        if (inConstructor) {
            return "An object under construction is not yet a bean: make the call once the application has started.";
        }
        if (!call.virtual() && !callee.equals(method)) {
            return "It goes through super, past the override that has the lock. " + OTHERWISE + ".";
        }
        if (declaration.woven()) {
            return null;
        }
        return OTHERWISE
                + (method.equals(declaration.annotated())
                        ? ", or weave the class with KeyLockedAspect."
                        : ", or repeat the annotation on this method and weave the class with KeyLockedAspect.");
    }

    /** Overridden, and not called through {@code super}. */
    private static boolean neverRuns(Method caller, Class<?> beanClass, List<Call> calls) {
        return !AopUtils.getMostSpecificMethod(caller, beanClass).equals(caller)
                && calls.stream()
                        .noneMatch(call -> !call.virtual() && caller.equals(resolve(call.callee(), beanClass)));
    }

    /** Null for a constructor, and for a method of an inner class. */
    private static @Nullable Method resolve(Member member, Class<?> beanClass) {
        return Hierarchy.of(beanClass).stream()
                .filter(type -> isOwner(type, member))
                .flatMap(Hierarchy::methods)
                .filter(method -> method.getName().equals(member.name())
                        && Type.getMethodDescriptor(method).equals(member.descriptor()))
                .findFirst()
                .map(BridgeMethodResolver::findBridgedMethod)
                .orElse(null);
    }

    private static boolean isOwner(Class<?> type, Member member) {
        return Type.getInternalName(type).equals(member.owner());
    }

    private void warn(Call call, Method callee, String remedy) {
        Member locked = new Member(
                Type.getInternalName(callee.getDeclaringClass()), callee.getName(), Type.getMethodDescriptor(callee));
        String warning = describe(call.caller()) + (call.line() == 0 ? "" : ", line " + call.line() + ",")
                + " calls @KeyLocked method " + describe(locked) + " on its own bean, which takes no lock. " + remedy;
        if (logged.add(warning)) {
            LOG.log(Level.WARNING, warning);
        }
    }

    private static String describe(Member member) {
        return Arrays.stream(Type.getArgumentTypes(member.descriptor()))
                .map(type -> ClassUtils.getShortName(type.getClassName()))
                .collect(Collectors.joining(", ", member.owner().replace('/', '.') + "." + member.name() + "(", ")"));
    }
}
