package io.keylock.spring.selfcall;

import io.keylock.spring.method.AnnotatedMethod;
import io.keylock.spring.method.AnnotatedMethods;
import io.keylock.spring.method.Hierarchy;
import io.keylock.spring.method.LockedMethod;
import io.keylock.spring.selfcall.SelfCalls.Call;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.springframework.util.ClassUtils;

/**
 * The self-calls behind a bean that is a JDK proxy, such as a repository. Its annotations are on an interface that its target
 * does not implement, and it offers only some of the target's methods.
 */
final class TargetCalls {
    private final Class<?> beanClass;
    private final Class<?> targetClass;
    private final Predicate<Method> pastTheTarget;
    private final Map<Method, Set<Method>> callees = new HashMap<>();

    TargetCalls(Class<?> beanClass, Class<?> targetClass, List<Call> calls, Predicate<Method> pastTheTarget) {
        this.pastTheTarget = pastTheTarget;
        this.beanClass = beanClass;
        this.targetClass = targetClass;
        for (Call call : calls) {
            Method caller = call.caller().in(targetClass);
            Method callee = call.callee().in(targetClass);
            if (caller != null && callee != null) {
                callees.computeIfAbsent(caller, any -> new HashSet<>())
                        .add(call.virtual() ? Hierarchy.implementation(callee, targetClass) : callee);
            }
        }
    }

    List<Unlocked> unlocked(AnnotatedMethods<?> methods) {
        List<Unlocked> unlocked = new ArrayList<>();
        List<Method> offered = Hierarchy.methods(beanClass)
                .filter(method -> method.getDeclaringClass().isInterface())
                .map(method -> Hierarchy.implementation(method, beanClass))
                .distinct()
                .toList();
        for (AnnotatedMethod locked : methods.of(beanClass)) {
            Method goal = inTarget(locked.declaration().method());
            for (Method method : offered) {
                Method start = inTarget(method);
                if (goal != null
                        && start != null
                        && !start.equals(goal)
                        && reaches(start, goal, new HashSet<>())
                        && !covers(methods.find(method, beanClass), locked)) {
                    unlocked.add(new Unlocked(
                            Member.of(start).describe() + " calls "
                                    + locked.declaration().subject() + " behind its proxy, which takes no "
                                    + locked.declaration().guard() + ".",
                            "Redeclare each such method in the interface, with an annotation of the same type that"
                                    + " covers its keys. Or extend Repository and declare only the methods that you use,"
                                    + " or move the annotation to a service."));
                }
            }
        }
        return unlocked;
    }

    /** The keys are the user's word: no expression over a list or an id can be compared with one over an entity. */
    private static boolean covers(@Nullable AnnotatedMethod caller, AnnotatedMethod callee) {
        if (caller instanceof LockedMethod outer && callee instanceof LockedMethod inner) {
            return outer.declaration()
                            .attributes()
                            .type()
                            .equals(inner.declaration().attributes().type())
                    && outer.mode().covers(inner.mode());
        }
        return caller != null;
    }

    private boolean reaches(Method from, Method goal, Set<Method> seen) {
        return from.equals(goal)
                || (seen.add(from)
                        && callees.getOrDefault(from, Set.of()).stream().anyMatch(next -> reaches(next, goal, seen)));
    }

    /** The nearest namesake with the narrowest parameters that take the method's. A default method runs in the proxy. */
    private @Nullable Method inTarget(Method method) {
        if (!Modifier.isAbstract(method.getModifiers()) || pastTheTarget.test(method)) {
            return null;
        }
        return Hierarchy.methods(targetClass)
                .filter(each -> each.getName().equals(method.getName()) && !each.isSynthetic() && takes(each, method))
                .reduce((near, next) -> takes(near, next) && !takes(next, near) ? next : near)
                .map(found -> Hierarchy.implementation(found, targetClass))
                .orElse(null);
    }

    private static boolean takes(Method wide, Method narrow) {
        return wide.getParameterCount() == narrow.getParameterCount()
                && IntStream.range(0, wide.getParameterCount())
                        .allMatch(i ->
                                ClassUtils.isAssignable(wide.getParameterTypes()[i], narrow.getParameterTypes()[i]));
    }
}
