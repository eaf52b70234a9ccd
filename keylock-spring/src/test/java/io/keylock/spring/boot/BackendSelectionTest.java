package io.keylock.spring.boot;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.zaxxer.hikari.HikariDataSource;
import io.keylock.InMemoryKeyLockManager;
import io.keylock.KeyLockManager;
import io.keylock.jdbc.PinningDataSource;
import io.keylock.spring.boot.settings.Backend;
import java.io.File;
import java.net.URL;
import java.net.URLClassLoader;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.function.Predicate;
import java.util.function.Supplier;
import javax.sql.DataSource;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.springframework.boot.autoconfigure.AutoConfigurations;
import org.springframework.boot.autoconfigure.jdbc.DataSourceAutoConfiguration;
import org.springframework.boot.test.context.FilteredClassLoader;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.context.annotation.AnnotationConfigApplicationContext;

class BackendSelectionTest {
    private final ApplicationContextRunner runner = new ApplicationContextRunner()
            .withConfiguration(
                    AutoConfigurations.of(KeyLockAutoConfiguration.class, DataSourceAutoConfiguration.class));

    public static class Application implements Supplier<String> {
        @Override
        public String get() {
            try (var context = new AnnotationConfigApplicationContext(KeyLockAutoConfiguration.class)) {
                return context.getBean(KeyLockManager.class).getClass().getName();
            }
        }
    }

    @ParameterizedTest
    @CsvSource({
        ", '', MEMORY",
        ", mysql, MYSQL",
        "' ', mysql, MYSQL",
        ", redis, REDIS",
        ", postgresql, POSTGRESQL",
        "PostgreSQL, mysql postgresql, POSTGRESQL",
        "memory, mysql redis, MEMORY",
        "' MySQL ', mysql redis, MYSQL",
        "Redis, mysql redis, REDIS"
    })
    void selectsTheNamedBackendElseTheOnlyModule(String name, String modules, Backend expected) {
        assertThat(Backend.select(name, classesOf(modules))).isEqualTo(expected);
    }

    @ParameterizedTest
    @CsvSource({
        ", mysql redis, '[mysql, redis]. Set keylock.backend'",
        ", mysql postgresql, '[mysql, postgresql]. Set keylock.backend'",
        "postgresql, mysql, Add the dependency io.keylock:keylock-postgresql",
        "mysql, '', Add the dependency io.keylock:keylock-mysql",
        "REDIS, mysql, Add the dependency io.keylock:keylock-redis"
    })
    void neverGuessesOrFallsBack(String name, String modules, String remedy) {
        assertThatThrownBy(() -> Backend.select(name, classesOf(modules))).hasMessageContaining(remedy);
    }

    @Test
    void usesMemoryWhenNoBackendsClassCanBeLoaded() throws Exception {
        List<URL> entries = new ArrayList<>();
        for (String entry : System.getProperty("java.class.path").split(File.pathSeparator, -1)) {
            if (!entry.matches(".*(keylock-mysql|postgresql|keylock-redis|mysql-connector|redisson|spring-orm).*")) {
                entries.add(new File(entry).toURI().toURL());
            }
        }
        ClassLoader before = Thread.currentThread().getContextClassLoader();
        try (var loader = new URLClassLoader(entries.toArray(URL[]::new), ClassLoader.getPlatformClassLoader())) {
            Thread.currentThread().setContextClassLoader(loader);
            Supplier<?> application = (Supplier<?>) loader.loadClass(Application.class.getName())
                    .getConstructor()
                    .newInstance();

            assertThat(application.get()).isEqualTo(InMemoryKeyLockManager.class.getName());
        } finally {
            Thread.currentThread().setContextClassLoader(before);
        }
    }

    @Test
    void failsTheStartWhenTheNamedModuleIsMissing() {
        runner.withClassLoader(new FilteredClassLoader("io.keylock.mysql"))
                .withPropertyValues("keylock.backend=mysql")
                .run(context -> assertThat(context).getFailure().hasStackTraceContaining("io.keylock:keylock-mysql"));
    }

    @ParameterizedTest
    @CsvSource({"MySQL, io.keylock.postgresql", "PostgreSQL, io.keylock.mysql"})
    void selectsADatabaseByItsModuleAndRefusesAnother(String database, String absent) {
        runner.withClassLoader(new FilteredClassLoader("io.keylock.redis", absent))
                .run(context -> assertThat(context)
                        .getFailure()
                        .hasMessageContainingAll("needs " + database, "H2", "keylock.backend"));
    }

    @Test
    void leavesThePoolAloneUnderMemory() {
        runner.withPropertyValues("keylock.backend=memory").run(context -> {
            assertThat(context.getBean(KeyLockManager.class)).isInstanceOf(InMemoryKeyLockManager.class);
            assertThat(context.getBean(DataSource.class)).isExactlyInstanceOf(HikariDataSource.class);
        });
    }

    @ParameterizedTest
    @CsvSource({"'', false", "mysql, true", "postgresql, true"})
    void pinsForTheApplicationsOwnManagerOnlyOnRequest(String backend, boolean pinned) {
        runner.withBean("own", KeyLockManager.class, InMemoryKeyLockManager::new)
                .withPropertyValues("keylock.backend=" + backend)
                .run(context -> {
                    assertThat(context).getBeanNames(KeyLockManager.class).containsExactly("own");
                    assertThat(context.getBean(DataSource.class).isWrapperFor(PinningDataSource.class))
                            .isEqualTo(pinned);
                });
    }

    private static Predicate<String> classesOf(String modules) {
        return className -> List.of(modules.split(" ", -1)).stream()
                .anyMatch(module -> className
                        .toLowerCase(Locale.ROOT)
                        .equals("io.keylock." + module + "." + module + "lockbackend"));
    }
}
