package io.keylock.spring.boot;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.keylock.InMemoryKeyLockManager;
import io.keylock.KeyLockManager;
import io.keylock.testkit.server.RedisServer;
import java.io.File;
import java.io.IOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Stream;
import javax.tools.ToolProvider;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.springframework.aot.generate.ClassNameGenerator;
import org.springframework.aot.generate.DefaultGenerationContext;
import org.springframework.aot.generate.FileSystemGeneratedFiles;
import org.springframework.aot.hint.RuntimeHints;
import org.springframework.aot.hint.TypeReference;
import org.springframework.boot.test.util.TestPropertyValues;
import org.springframework.context.annotation.AnnotationConfigApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.context.aot.AotApplicationContextInitializer;
import org.springframework.context.aot.ApplicationContextAotGenerator;
import org.springframework.context.support.GenericApplicationContext;
import org.springframework.javapoet.ClassName;

/** Generates an application's beans as Spring's build plugins do, compiles them, and starts from them. */
class AheadOfTimeIT {
    private static final String CLASS_PATH = System.getProperty("java.class.path");

    private final ClassLoader testsLoader = Thread.currentThread().getContextClassLoader();
    private final RuntimeHints hints = new RuntimeHints();
    private URLClassLoader built;

    @TempDir
    Path output;

    public static class Application implements Function<String[], String> {
        @Override
        public String apply(String[] properties) {
            try (var context = new GenericApplicationContext()) {
                TestPropertyValues.of(properties).applyTo(context);
                AotApplicationContextInitializer.forInitializerClasses("shop.Shop__ApplicationContextInitializer")
                        .initialize(context);
                context.refresh();
                return context.getBean(KeyLockManager.class).backendName();
            }
        }
    }

    static class OwnManager {
        @Bean
        KeyLockManager keyLockManager() {
            return new InMemoryKeyLockManager();
        }
    }

    @AfterEach
    void unload() throws IOException {
        Thread.currentThread().setContextClassLoader(testsLoader);
        built.close();
    }

    @Test
    void builtWithMemoryItStartsWithNoOtherBackend() throws Exception {
        build("memory", KeyLockAutoConfiguration.class);

        assertThat(start("keylock.backend= Memory")).isEqualTo("memory");
        assertRefused("memory", "redis");
        assertRefused("memory", "mysql");
        assertRefused("memory", "postgresql");
        assertThatThrownBy(() -> start("keylock.backend=reddis")).hasMessageContaining("no such backend");
        // Without the property, the modules on the class path decide. A native image must be able to see them.
        assertThatThrownBy(this::start).hasMessageContaining("Set keylock.backend");
        assertThat(hints.reflection().getTypeHint(TypeReference.of("io.keylock.redis.RedisLockBackend")))
                .isNotNull();
    }

    @Test
    void builtWithRedisItStartsWithNoOtherBackend() throws Exception {
        build("redis", KeyLockAutoConfiguration.class);

        try (RedisServer server = RedisServer.start()) {
            String url = "spring.data.redis.url=redis://127.0.0.1:" + server.port();
            assertThat(start(url, "keylock.backend=redis")).isEqualTo("redis");
            assertThat(start(url)).isEqualTo("redis");
            assertThatThrownBy(() -> start(url, "keylock.backend=mysql"))
                    .hasMessageContainingAll("ahead of time with the redis backend", "keylock.backend=mysql");
        }
    }

    @Test
    void builtWithMySqlItIsRefusedBeforeItLooksForADatabase() throws Exception {
        build("mysql", KeyLockAutoConfiguration.class);

        assertRefused("mysql", "memory");
        assertRefused("mysql", "postgresql");
    }

    @Test
    void builtWithPostgreSqlItIsRefusedOnMySql() throws Exception {
        build("postgresql", KeyLockAutoConfiguration.class);

        assertRefused("postgresql", "mysql");
    }

    @Test
    void withItsOwnManagerOnlyThePinningOfPoolsDependsOnTheProperty() throws Exception {
        build("", OwnManager.class, KeyLockAutoConfiguration.class);

        assertThat(start()).isEqualTo("memory");
        assertThat(start("keylock.backend=redis")).isEqualTo("memory");
        assertThatThrownBy(() -> start("keylock.backend=mysql"))
                .hasMessageContainingAll("ahead of time", "keylock.backend=mysql");
    }

    private void assertRefused(String builtWith, String startedWith) {
        assertThatThrownBy(() -> start("keylock.backend=" + startedWith))
                .hasMessageContainingAll(
                        "ahead of time with the " + builtWith + " backend", "keylock.backend=" + startedWith);
    }

    private void build(String backend, Class<?>... configurations) throws IOException {
        try (var context = new AnnotationConfigApplicationContext()) {
            TestPropertyValues.of("keylock.backend=" + backend).applyTo(context);
            context.register(configurations);
            var generation = new DefaultGenerationContext(
                    new ClassNameGenerator(ClassName.get("shop", "Shop")),
                    new FileSystemGeneratedFiles(kind -> output),
                    hints);
            new ApplicationContextAotGenerator().processAheadOfTime(context, generation);
            generation.writeGeneratedContent();
        }
        List<String> arguments = new ArrayList<>(List.of("-proc:none", "-cp", CLASS_PATH));
        try (Stream<Path> files = Files.walk(output)) {
            files.map(Path::toString).filter(file -> file.endsWith(".java")).forEach(arguments::add);
        }
        assertThat(ToolProvider.getSystemJavaCompiler().run(null, null, null, arguments.toArray(String[]::new)))
                .isZero();

        // The generated classes use package-private ones, and so need the same loader.
        List<URL> urls = new ArrayList<>(List.of(output.toUri().toURL()));
        for (String entry : CLASS_PATH.split(File.pathSeparator, -1)) {
            urls.add(new File(entry).toURI().toURL());
        }
        built = new URLClassLoader(urls.toArray(URL[]::new), ClassLoader.getPlatformClassLoader());
    }

    @SuppressWarnings("unchecked")
    private String start(String... properties) throws ReflectiveOperationException {
        Thread.currentThread().setContextClassLoader(built);
        Object application =
                built.loadClass(Application.class.getName()).getConstructor().newInstance();
        return ((Function<String[], String>) application).apply(properties);
    }
}
