package io.keylock.spring.reactive;

import org.jspecify.annotations.Nullable;
import org.springframework.aot.hint.MemberCategory;
import org.springframework.aot.hint.RuntimeHints;
import org.springframework.aot.hint.RuntimeHintsRegistrar;
import org.springframework.aot.hint.TypeReference;
import org.springframework.util.ClassUtils;

/** What {@link R2dbcConnection} needs in a native image. */
final class R2dbcHints implements RuntimeHintsRegistrar {
    static final String HOLDER = "org.springframework.r2dbc.connection.ConnectionHolder";

    @Override
    public void registerHints(RuntimeHints hints, @Nullable ClassLoader loader) {
        if (!ClassUtils.isPresent(HOLDER, loader)) {
            return;
        }
        hints.reflection().registerType(TypeReference.of(HOLDER), MemberCategory.INVOKE_DECLARED_METHODS);
        for (String name : new String[] {"Connection", "Statement", "Batch"}) {
            TypeReference type = TypeReference.of("io.r2dbc.spi." + name);
            hints.proxies().registerJdkProxy(type);
            hints.reflection().registerType(type, MemberCategory.INVOKE_PUBLIC_METHODS);
        }
    }
}
