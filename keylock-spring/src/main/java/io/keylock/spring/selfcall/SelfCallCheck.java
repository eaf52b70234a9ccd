package io.keylock.spring.selfcall;

import io.keylock.KeyLockSetupException;
import io.keylock.spi.LockMode;
import io.keylock.spring.KeyLocked;
import io.keylock.spring.method.AnnotatedMethod;
import io.keylock.spring.method.AnnotatedMethods;
import io.keylock.spring.method.Declaration;
import io.keylock.spring.method.Hierarchy;
import io.keylock.spring.method.LockedMethod;
import io.keylock.spring.selfcall.SelfCalls.Call;
import java.io.IOException;
import java.lang.System.Logger;
import java.lang.System.Logger.Level;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.framework.AopProxyUtils;
import org.springframework.core.env.Environment;

/** Refuses each call by which a bean reaches its own annotated method without the lock or claim. */
public final class SelfCallCheck {
    private static final String PROPERTY = "keylock.self-calls";
    private static final Logger LOG = System.getLogger(KeyLocked.class.getName());
    private static final String OTHERWISE = "Call it from another bean, or lock with ExclusiveSection.run";

    private final List<AnnotatedMethods<?>> kinds;
    private final boolean allowed;
    private final Set<List<Class<?>>> checked = ConcurrentHashMap.newKeySet();

    /** Beans with a common superclass share its calls. */
    private final Set<String> logged = ConcurrentHashMap.newKeySet();

    public SelfCallCheck(List<AnnotatedMethods<?>> kinds, Environment environment) {
        this.kinds = kinds;
        String written = environment.getProperty(PROPERTY, "").strip();
        this.allowed = written.equalsIgnoreCase("allow");
        if (!allowed && !written.isEmpty() && !written.equalsIgnoreCase("refuse")) {
            throw new KeyLockSetupException(
                    PROPERTY + " is \"" + written + "\", which is not one of its values.",
                    "Set it to refuse or allow.");
        }
    }

    /** The bean is null if it has not been made yet. */
    public void check(Class<?> beanClass, @Nullable Object bean) {
        Class<?> target =
                bean != null && Proxy.isProxyClass(beanClass) ? AopProxyUtils.ultimateTargetClass(bean) : beanClass;
        List<Class<?>> classes = List.of(beanClass, target);
        if (checked.contains(classes)) {
            return;
        }
        List<Unlocked> unlocked = kinds.stream()
                .filter(methods -> !methods.of(beanClass).isEmpty())
                .flatMap(methods -> Stream.concat(
                        unlockedCalls(methods, beanClass).stream(),
                        bean == null || target == beanClass || target.isInterface()
                                ? Stream.empty()
                                : new TargetCalls(
                                                beanClass,
                                                target,
                                                read(Hierarchy.of(target)),
                                                RepositoryRouting.pastTheTarget(bean))
                                        .unlocked(methods).stream()))
                .toList();
        if (!allowed && !unlocked.isEmpty()) {
            throw new KeyLockSetupException(
                    unlocked.stream().map(Unlocked::problem).distinct().collect(Collectors.joining("\n")),
                    unlocked.stream().map(Unlocked::remedy).distinct().collect(Collectors.joining(" "))
                            + " To accept such calls with no lock, set " + PROPERTY + "=allow.");
        }
        for (Unlocked call : unlocked) {
            if (logged.add(call.problem())) {
                LOG.log(Level.WARNING, call.problem() + " " + call.remedy());
            }
        }
        checked.add(classes);
    }

    private static List<Unlocked> unlockedCalls(AnnotatedMethods<?> methods, Class<?> beanClass) {
        List<Unlocked> unlocked = new ArrayList<>();
        List<Call> calls = read(Hierarchy.of(beanClass));
        Set<String> names = methods.of(beanClass).stream()
                .map(locked -> locked.declaration().method().getName())
                .collect(Collectors.toSet());
        for (Call call : calls) {
            Method callee = names.contains(call.callee().name()) ? call.callee().in(beanClass) : null;
            AnnotatedMethod locked = callee == null ? null : methods.find(callee, beanClass);
            if (callee == null || locked == null) {
                continue;
            }
            Method caller = call.caller().in(beanClass);
            if (caller != null) {
                boolean continuesOverride = !call.virtual() && locked.equals(methods.find(caller, beanClass));
                if (continuesOverride || neverRuns(caller, beanClass, calls)) {
                    continue;
                }
                LockMode held = modeHeld(methods, caller, call, locked);
                if (held != null && locked instanceof LockedMethod inner) {
                    if (!held.covers(inner.mode())) {
                        unlocked.add(tooWeak(call, held, inner));
                    }
                    continue;
                }
            }
            String remedy = remedy(call, callee, locked.declaration());
            if (remedy != null) {
                unlocked.add(new Unlocked(problem(call, locked.declaration()), remedy));
            }
        }
        return unlocked;
    }

    /** Neither a proxy nor weaving would help, since a hold never grows stronger. */
    private static Unlocked tooWeak(Call call, LockMode held, LockedMethod callee) {
        return new Unlocked(
                call.caller().describe() + " holds its key as " + held + ", and calls "
                        + callee.declaration().subject() + " on its own bean, which needs that key as " + callee.mode()
                        + ".",
                "Give the caller the mode of the method that it calls, or make the call after the caller has returned.");
    }

    /**
     * How the caller holds the called method's keys, or null if it may not. A lambda may run after its method has given
     * the keys back, as may asynchronous work that a blocking method starts, and an overridden method has other arguments.
     */
    private static @Nullable LockMode modeHeld(
            AnnotatedMethods<?> methods, Method caller, Call call, AnnotatedMethod called) {
        return called instanceof LockedMethod callee
                        && methods.find(caller, callee.declaration().beanClass()) instanceof LockedMethod around
                        && !call.deferred()
                        && (around.isAsync() || !callee.isAsync())
                        && around.declaration().method().equals(caller)
                        && callee.keys().areHeldBy(around.keys(), call.passed())
                ? around.mode()
                : null;
    }

    private static List<Call> read(Set<Class<?>> types) {
        List<Call> calls = new ArrayList<>();
        for (Class<?> type : types) {
            // Or every Consumer would be blamed for andThen, which it cannot change. A JDK proxy has no class file.
            if (type.getName().startsWith("java.") || Proxy.isProxyClass(type)) {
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
                && Hierarchy.of(declaration.beanClass()).stream()
                        .anyMatch(type -> call.caller().isOf(type));
        if (inConstructor) {
            return "An object under construction is not yet a bean: make the call once the application has started.";
        }
        if (!declaration.isLock()) {
            return "Call it from another bean, or use IdempotentSection.run.";
        }
        if (!call.virtual() && !callee.equals(method)) {
            return "It goes through super, past the override that has the lock. " + OTHERWISE + ".";
        }
        if (declaration.woven()) {
            return null;
        }
        if (KotlinMethods.suspends(call.callee())) {
            return "Call it from another bean.";
        }
        return OTHERWISE
                + (method.equals(declaration.annotated())
                        ? ", or weave the class with KeyLockedAspect."
                        : ", or repeat the annotation on this method and weave the class with KeyLockedAspect.");
    }

    /** Overridden, and not called through {@code super}. */
    private static boolean neverRuns(Method caller, Class<?> beanClass, List<Call> calls) {
        return !Hierarchy.implementation(caller, beanClass).equals(caller)
                && calls.stream()
                        .noneMatch(call ->
                                !call.virtual() && caller.equals(call.callee().in(beanClass)));
    }

    private static String problem(Call call, Declaration declaration) {
        Member locked = Member.of(declaration.method());
        return call.caller().describe() + (call.line() == 0 ? "" : ", line " + call.line() + ",") + " calls @"
                + declaration.annotation().annotationType().getSimpleName() + " method " + locked.describe()
                + " on its own bean, which takes no " + declaration.guard() + ".";
    }
}
