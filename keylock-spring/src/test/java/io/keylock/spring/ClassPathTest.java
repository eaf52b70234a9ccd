package io.keylock.spring;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.keylock.InMemoryKeyLockManager;
import io.keylock.KeyLockManager;
import io.r2dbc.spi.Batch;
import io.r2dbc.spi.Connection;
import io.r2dbc.spi.Statement;
import java.io.File;
import java.io.IOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.ServiceLoader;
import java.util.concurrent.Callable;
import java.util.function.Consumer;
import javax.tools.ToolProvider;
import kotlin.coroutines.EmptyCoroutineContext;
import kotlinx.coroutines.reactive.ContextInjector;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;
import org.reactivestreams.Publisher;
import org.springframework.aot.hint.RuntimeHints;
import org.springframework.aot.hint.RuntimeHintsRegistrar;
import org.springframework.aot.hint.predicate.RuntimeHintsPredicates;
import org.springframework.context.annotation.AnnotationConfigApplicationContext;
import org.springframework.core.io.support.SpringFactoriesLoader;
import org.springframework.util.ClassUtils;

/** Applications that are built otherwise than this module's tests: with no Boot, or with no parameter names. */
class ClassPathTest {
    private static final String CLASS_PATH = System.getProperty("java.class.path");
    private static final String OPTIONAL =
            "(aspectj|spring-aspects|spring-boot|spring-orm|jakarta|hibernate|mysql|postgresql|redisson|reactor|r2dbc|spring-r2dbc|reactive-streams|kotlin|logback|slf4j|h2).*";

    @RegisterExtension
    final Application app = new Application();

    @TempDir
    Path classes;

    @EnableKeyLocking(proxyTargetClass = true)
    public static class PlainApplication implements Callable<Boolean> {
        @KeyLocked(type = "order", key = "{#tenant, #id}", timeout = "${wait:2S}")
        public boolean isLocked(String tenant, int id, KeyLockManager locks) {
            return locks.isHeldByCurrentThread("order:acme:1");
        }

        @Override
        public Boolean call() {
            try (AnnotationConfigApplicationContext context = new AnnotationConfigApplicationContext()) {
                context.register(PlainApplication.class);
                context.registerBean(KeyLockManager.class, () -> new InMemoryKeyLockManager());
                context.refresh();
                return context.getBean(PlainApplication.class)
                        .isLocked("acme", 1, context.getBean(KeyLockManager.class));
            }
        }
    }

    @Test
    void locksWithNoOptionalLibraryOnTheClassPath() throws Exception {
        ClassLoader before = Thread.currentThread().getContextClassLoader();
        try (URLClassLoader plain = without(OPTIONAL)) {
            Thread.currentThread().setContextClassLoader(plain);
            Callable<?> application = (Callable<?>) plain.loadClass(PlainApplication.class.getName())
                    .getConstructor()
                    .newInstance();

            assertThat(ClassUtils.isPresent("org.springframework.boot.SpringApplication", plain))
                    .isFalse();
            assertThat(application.call()).isEqualTo(true);
        } finally {
            Thread.currentThread().setContextClassLoader(before);
        }
    }

    public static class AwaitingCoroutine implements Callable<Boolean> {
        @Override
        public Boolean call() {
            Publisher<Object> awaited = subscriber -> {};
            return ServiceLoader.load(ContextInjector.class, getClass().getClassLoader())
                    .findFirst()
                    .orElseThrow()
                    .injectCoroutineContext(awaited, EmptyCoroutineContext.INSTANCE)
                    .equals(awaited);
        }
    }

    @Test
    void leavesCoroutinesAloneThatDoNotUseReactor() throws Exception {
        try (URLClassLoader loader = without("(kotlinx-coroutines-)?reactor.*")) {
            Object coroutine = loader.loadClass(AwaitingCoroutine.class.getName())
                    .getConstructor()
                    .newInstance();

            assertThat(((Callable<?>) coroutine).call()).isEqualTo(true);
        }
    }

    @Test
    void aNativeImageIsToldOfTheProxiesForR2dbc() {
        RuntimeHints hints = new RuntimeHints();
        SpringFactoriesLoader.forResourceLocation("META-INF/spring/aot.factories")
                .load(RuntimeHintsRegistrar.class)
                .stream()
                .filter(registrar -> registrar.getClass().getName().startsWith("io.keylock."))
                .forEach(registrar -> registrar.registerHints(hints, getClass().getClassLoader()));

        assertThat(List.<Class<?>>of(Connection.class, Statement.class, Batch.class))
                .allMatch(type ->
                        RuntimeHintsPredicates.proxies().forInterfaces(type).test(hints));
    }

    @Test
    void pointsToTheCompilerFlagWhenParameterNamesAreMissing() throws Exception {
        try (URLClassLoader loader = compileWithNoParameterNames("#job")) {
            Class<?> bean = loader.loadClass("Nameless");

            assertThatThrownBy(() -> app.start(bean))
                    .hasMessageContainingAll(
                            "Nameless.accept(Runnable)", "unknown variable #job", "-parameters", "#p0");
        }
    }

    @Test
    @SuppressWarnings("unchecked")
    void readsArgumentsByPositionWhenParameterNamesAreMissing() throws Exception {
        try (URLClassLoader loader = compileWithNoParameterNames("#p0 != null")) {
            app.startWith(new Class<?>[] {loader.loadClass("Nameless")});
            List<String> held = new ArrayList<>();

            Consumer<Runnable> bean = app.context.getBean(Consumer.class);
            bean.accept(() -> held.addAll(Application.heldByThisThread(app.locks)));

            assertThat(held).containsExactly("t:true");
        }
    }

    private static URLClassLoader without(String jars) throws IOException {
        List<URL> kept = new ArrayList<>();
        for (String entry : CLASS_PATH.split(File.pathSeparator, -1)) {
            File file = new File(entry);
            if (!file.getName().matches(jars)) {
                kept.add(file.toURI().toURL());
            }
        }
        return new URLClassLoader(kept.toArray(URL[]::new), ClassLoader.getPlatformClassLoader());
    }

    private URLClassLoader compileWithNoParameterNames(String key) throws IOException {
        Path source = Files.writeString(classes.resolve("Nameless.java"), """
                public class Nameless implements java.util.function.Consumer<Runnable> {
                    @io.keylock.spring.KeyLocked(type = "t", key = "%s")
                    public void accept(Runnable job) { job.run(); }
                }
                """.formatted(key));
        int status = ToolProvider.getSystemJavaCompiler()
                .run(null, null, null, "-proc:none", "-cp", CLASS_PATH, source.toString());
        assertThat(status).isZero();
        URLClassLoader loader = new URLClassLoader(
                new URL[] {classes.toUri().toURL()}, getClass().getClassLoader());
        app.context.setClassLoader(loader);
        return loader;
    }
}
