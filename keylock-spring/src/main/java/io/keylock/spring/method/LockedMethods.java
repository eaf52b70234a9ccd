package io.keylock.spring.method;

import io.keylock.spring.KeyLocked;
import io.keylock.spring.expression.KeyExpressions;
import io.keylock.spring.weaving.MethodBody;
import io.keylock.spring.weaving.WovenLocks;
import java.lang.reflect.Method;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.core.env.Environment;

/** The locked methods of one context. */
public final class LockedMethods extends AnnotatedMethods<LockedMethod> implements WovenLocks {

    private final Managers managers;
    private final KeyExpressions expressions;
    private final Timeouts timeouts;

    public LockedMethods(ConfigurableListableBeanFactory beans, Environment environment) {
        super(KeyLocked.class);
        this.managers = new Managers(beans);
        this.expressions = new KeyExpressions(beans);
        this.timeouts = new Timeouts(beans, environment);
    }

    @Override
    protected LockedMethod create(Declaration declaration) {
        return new LockedMethod(declaration, expressions, timeouts, managers);
    }

    @Override
    public boolean areWovenInto(Class<?> beanClass) {
        return of(beanClass).stream().anyMatch(locked -> locked.declaration().woven());
    }

    @Override
    public @Nullable Object execute(Object target, Method method, @Nullable Object[] arguments, MethodBody body)
            throws Throwable {
        LockedMethod locked = find(method, target.getClass());
        // An overridden method is reached only through super. The lock is the override's, as under a proxy.
        return locked != null && locked.declaration().method().equals(method)
                ? locked.call(target, arguments, body)
                : body.run();
    }
}
