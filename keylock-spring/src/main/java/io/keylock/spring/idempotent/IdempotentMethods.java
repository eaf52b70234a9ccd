package io.keylock.spring.idempotent;

import io.keylock.spring.Idempotent;
import io.keylock.spring.expression.KeyExpressions;
import io.keylock.spring.method.AnnotatedMethods;
import io.keylock.spring.method.Declaration;
import io.keylock.spring.method.MethodKeys;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.core.env.Environment;

/** The idempotent methods of one context. */
public final class IdempotentMethods extends AnnotatedMethods<IdempotentMethod> {
    private final ConfigurableListableBeanFactory beans;
    private final KeyExpressions expressions;
    private final boolean masked;

    public IdempotentMethods(ConfigurableListableBeanFactory beans, Environment environment) {
        super(Idempotent.class);
        this.beans = beans;
        this.expressions = new KeyExpressions(beans);
        this.masked = environment.getProperty("keylock.mask-keys", Boolean.class, false);
    }

    @Override
    protected IdempotentMethod create(Declaration declaration) {
        Idempotent attributes = (Idempotent) declaration.annotation();
        if (attributes.key().isBlank()) {
            throw declaration.refused(
                    "has no key, so it would run only once", "Give an expression, such as key = \"#requestId\".");
        }
        MethodKeys key =
                new MethodKeys(declaration, expressions, () -> masked, attributes.type(), "key", attributes.key());
        MethodKeys fingerprint = attributes.fingerprint().isEmpty()
                ? null
                : new MethodKeys(
                        declaration,
                        expressions,
                        () -> masked,
                        attributes.type(),
                        "fingerprint",
                        attributes.fingerprint());
        return new IdempotentMethod(declaration, key, new Fingerprints(declaration, fingerprint, beans), beans);
    }
}
