package io.keylock.spring.method;

import io.keylock.KeyLockSetupException;
import io.keylock.spring.Idempotent;
import io.keylock.spring.KeyLocked;
import io.keylock.spring.KeyLockedAspect;
import io.keylock.spring.expression.ExpressionSite;
import io.keylock.spring.weaving.WovenCalls;
import java.lang.annotation.Annotation;
import java.lang.reflect.Method;
import java.util.Arrays;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.springframework.core.annotation.AnnotationUtils;
import org.springframework.core.annotation.MergedAnnotation;
import org.springframework.core.annotation.MergedAnnotations;

/**
 * A {@link KeyLocked} or {@link Idempotent} annotation as it applies to one class.
 *
 * @param beanClass the class of the bean
 * @param method the method that runs; of a bean that is itself a JDK proxy, its nearest declaration
 * @param annotated the method that carries the annotation: that one, or one that it overrides or implements
 * @param annotation the annotation, with the overrides of a composed annotation applied
 * @param woven whether {@link KeyLockedAspect} is in the method that runs
 */
public record Declaration(Class<?> beanClass, Method method, Method annotated, Annotation annotation, boolean woven)
        implements ExpressionSite {

    /** Every method of a class with that annotation. Where a method is annotated at several levels, the nearest counts. */
    static Collection<Declaration> allOf(Class<?> beanClass, Class<? extends Annotation> kind) {
        Map<Method, Declaration> found = new LinkedHashMap<>();
        for (Class<?> type : Hierarchy.of(beanClass)) {
            if (!AnnotationUtils.isCandidateClass(type, kind)) {
                continue;
            }
            refuseOnType(type, kind);
            for (Method annotated : Hierarchy.declaredMethods(type)) {
                Annotation attributes = annotated.isSynthetic() ? null : attributesOn(annotated, kind);
                if (attributes != null) {
                    Method method = Hierarchy.implementation(annotated, beanClass);
                    Declaration declaration = new Declaration(
                            beanClass,
                            method,
                            annotated,
                            attributes,
                            kind == KeyLocked.class && WovenCalls.isWoven(method));
                    found.merge(method, declaration, Declaration::nearer);
                }
            }
        }
        return found.values();
    }

    /** Of a locked method only. */
    public KeyLocked attributes() {
        return (KeyLocked) annotation;
    }

    public boolean isLock() {
        return annotation instanceof KeyLocked;
    }

    /** What the annotation takes, for messages. */
    public String guard() {
        return guardOf(annotation.annotationType());
    }

    private static String guardOf(Class<?> kind) {
        return kind == KeyLocked.class ? "lock" : "claim";
    }

    /** The method and its annotation, for messages. */
    public String subject() {
        return subject(annotated, annotation.annotationType());
    }

    public KeyLockSetupException refused(String problem, String action) {
        return refused(problem, action, null);
    }

    @Override
    public KeyLockSetupException refused(String problem, String action, @Nullable Throwable cause) {
        return new KeyLockSetupException(subject() + " " + problem + ".", action, cause);
    }

    static String subject(Method method) {
        return subject(method, KeyLocked.class);
    }

    private static String subject(Method method, Class<?> kind) {
        return Arrays.stream(method.getParameterTypes())
                .map(Class::getSimpleName)
                .collect(Collectors.joining(
                        ", ",
                        "@" + kind.getSimpleName() + " method "
                                + method.getDeclaringClass().getName() + "." + method.getName() + "(",
                        ")"));
    }

    private Declaration nearer(Declaration later) {
        return annotated.getDeclaringClass().isAssignableFrom(later.annotated.getDeclaringClass()) ? later : this;
    }

    private static <A extends Annotation> @Nullable A attributesOn(Method method, Class<A> kind) {
        List<MergedAnnotation<A>> all =
                MergedAnnotations.from(method).stream(kind).toList();
        if (all.size() > 1) {
            throw new KeyLockSetupException(
                    subject(method, kind) + " is annotated " + all.size() + " times, and only one " + guardOf(kind)
                            + " would be taken.",
                    "Keep one annotation."
                            + (kind.equals(KeyLocked.class)
                                    ? " For several locks, use keys, or call a second locked bean."
                                    : ""));
        }
        return all.isEmpty() ? null : all.get(0).synthesize();
    }

    /** The compiler keeps {@code @KeyLocked} itself off a class, but not an annotation that is composed of it. */
    private static void refuseOnType(Class<?> type, Class<? extends Annotation> kind) {
        MergedAnnotation<?> onType = MergedAnnotations.from(type).get(kind);
        if (onType.isPresent()) {
            throw new KeyLockSetupException(
                    type.getName() + " has @" + kind.getSimpleName() + ", through @"
                            + onType.getRoot().getType().getSimpleName() + ", on the type, where it " + guardOf(kind)
                            + "s nothing.",
                    "Put the annotation on each method that needs the " + guardOf(kind) + ".");
        }
    }
}
