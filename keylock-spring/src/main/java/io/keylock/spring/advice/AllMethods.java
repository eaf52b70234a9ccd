package io.keylock.spring.advice;

import io.keylock.spring.method.AnnotatedMethod;
import io.keylock.spring.method.AnnotatedMethods;
import java.util.Collection;
import java.util.List;

/** The methods of a context that have any of KeyLock's annotations. A method with two is there twice. */
record AllMethods(List<AnnotatedMethods<?>> kinds) {
    Collection<AnnotatedMethod> of(Class<?> type) {
        return kinds.stream()
                .<AnnotatedMethod>flatMap(kind -> kind.of(type).stream())
                .toList();
    }

    Collection<AnnotatedMethod> behind(Object bean) {
        return kinds.stream()
                .<AnnotatedMethod>flatMap(kind -> kind.behind(bean).stream())
                .toList();
    }
}
