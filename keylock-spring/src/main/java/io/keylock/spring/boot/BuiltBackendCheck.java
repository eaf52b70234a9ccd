package io.keylock.spring.boot;

import io.keylock.KeyLockSetupException;
import io.keylock.spring.boot.jdbc.SqlConfiguration;
import io.keylock.spring.boot.redis.RedisConfiguration;
import io.keylock.spring.boot.settings.Backend;
import org.jspecify.annotations.Nullable;
import org.springframework.aot.hint.RuntimeHints;
import org.springframework.aot.hint.RuntimeHintsRegistrar;
import org.springframework.beans.factory.config.BeanFactoryPostProcessor;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.core.env.Environment;
import org.springframework.util.ClassUtils;
import org.springframework.util.StringUtils;

/**
 * Stops a start whose beans are not those of the backend that its properties select. Spring AOT evaluates conditions
 * during the build, and never again. This runs before any bean connects, and under lazy initialization too.
 */
final class BuiltBackendCheck implements BeanFactoryPostProcessor {

    /** An alias, which tells the auto-configured memory manager from an application's own. */
    static final String MEMORY_MANAGER = "keyLockMemoryManager";

    private final Environment environment;

    BuiltBackendCheck(Environment environment) {
        this.environment = environment;
    }

    @Override
    public void postProcessBeanFactory(ConfigurableListableBeanFactory beans) {
        String name = environment.getProperty(Backend.PROPERTY);
        Backend built = backendOf(beans);
        // Without a name, only memory can be at odds with the modules on the class path.
        if (!StringUtils.hasText(name) && built != Backend.MEMORY) {
            return;
        }
        Backend wanted = Backend.select(name, marker -> ClassUtils.isPresent(marker, beans.getBeanClassLoader()));
        String rebuild = "Build it again with " + Backend.PROPERTY + "=" + wanted + " in effect for Spring's AOT step";
        if (built != null && built != wanted) {
            throw new KeyLockSetupException(
                    "This application was built ahead of time with the " + built + " backend, but is started to use "
                            + wanted + ". Its beans were fixed by the build, so it would lock in the wrong place.",
                    rebuild + ", or start it with " + Backend.PROPERTY + "=" + built + ".");
        }
        if ((wanted == Backend.MYSQL || wanted == Backend.POSTGRESQL)
                && !beans.containsBeanDefinition(SqlConfiguration.POOL_PINNING)) {
            throw new KeyLockSetupException(
                    "This application was built ahead of time without the " + wanted
                            + " backend, but is started to use it. Its"
                            + " beans were fixed by the build, so locks and transactions would not share a connection.",
                    rebuild + ", or start it without that property.");
        }
    }

    /** Null where the application has a manager of its own. */
    private static @Nullable Backend backendOf(ConfigurableListableBeanFactory beans) {
        if (beans.containsBeanDefinition(SqlConfiguration.POSTGRESQL_SETUP)) {
            return Backend.POSTGRESQL;
        }
        if (beans.containsBeanDefinition(SqlConfiguration.MYSQL_SETUP)) {
            return Backend.MYSQL;
        }
        if (beans.containsBeanDefinition(RedisConfiguration.SETUP)) {
            return Backend.REDIS;
        }
        return beans.containsLocalBean(MEMORY_MANAGER) ? Backend.MEMORY : null;
    }

    /** Lets a native image see which modules it was built with. */
    static final class Hints implements RuntimeHintsRegistrar {
        @Override
        public void registerHints(RuntimeHints hints, @Nullable ClassLoader classLoader) {
            Backend.markers().forEach(marker -> hints.reflection().registerTypeIfPresent(classLoader, marker));
        }
    }
}
