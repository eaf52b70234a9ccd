package io.keylock.spring;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.aopalliance.intercept.MethodInterceptor;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.aop.framework.ProxyFactory;
import org.springframework.aop.support.AopUtils;
import org.springframework.context.annotation.Scope;
import org.springframework.context.annotation.ScopedProxyMode;
import org.springframework.core.annotation.AliasFor;
import org.springframework.scheduling.annotation.Async;
import org.springframework.scheduling.annotation.EnableAsync;

/** Wherever the annotation may stand, under both kinds of proxy, the lock is taken. */
class PlacementTest {
    @RegisterExtension
    final Application app = new Application();

    @Retention(RetentionPolicy.RUNTIME)
    @KeyLocked(type = "composed")
    @interface OrderLocked {
        @AliasFor(annotation = KeyLocked.class, attribute = "key")
        String value();
    }

    interface Handler<T> {
        @KeyLocked(type = "generic", key = "#message")
        List<String> handle(T message);

        @KeyLocked(type = "far")
        List<String> redeclared();
    }

    interface Api extends Handler<String> {
        @KeyLocked(type = "interface", key = "#id")
        List<String> onInterface(String id);

        List<String> onClass(String id);

        List<String> composed(String id);

        @KeyLocked(type = "interface")
        List<String> onBoth();

        @KeyLocked(type = "inherited")
        List<String> implementedByAStranger();

        List<String> onSuperclass();

        @Override
        @KeyLocked(type = "near")
        List<String> redeclared();

        @KeyLocked(type = "default")
        default List<String> onDefault() {
            return unlocked();
        }

        List<String> unlocked();

        void fail(IOException failure) throws IOException;

        CompletableFuture<List<String>> later(String id);
    }

    abstract static class Base extends Witness {
        public List<String> implementedByAStranger() {
            return held();
        }

        @KeyLocked(type = "superclass")
        public abstract List<String> onSuperclass();
    }

    static class Service extends Base implements Api {
        @Override
        public List<String> onInterface(String renamed) {
            return held();
        }

        @Override
        @KeyLocked(type = "class", key = "#id")
        public List<String> onClass(String id) {
            return held();
        }

        @Override
        @OrderLocked("#id")
        public List<String> composed(String id) {
            return held();
        }

        @Override
        @KeyLocked(type = "class")
        public List<String> onBoth() {
            return held();
        }

        @Override
        public List<String> onSuperclass() {
            return held();
        }

        @Override
        public List<String> handle(String message) {
            return held();
        }

        @Override
        public List<String> redeclared() {
            return held();
        }

        @Override
        public List<String> unlocked() {
            return held();
        }

        @Override
        @KeyLocked(type = "failing")
        public void fail(IOException failure) throws IOException {
            throw failure;
        }

        @Override
        @Async
        @KeyLocked(type = "async", key = "#id")
        public CompletableFuture<List<String>> later(String id) {
            return CompletableFuture.completedFuture(held());
        }
    }

    @EnableKeyLocking(proxyTargetClass = true)
    static class ClassProxies {}

    @EnableAsync
    static class Asynchronous {}

    private Api start(boolean classProxy) {
        if (classProxy) {
            app.context.register(ClassProxies.class);
        }
        app.startWith(new Class<?>[] {Service.class, Asynchronous.class});
        Api api = app.context.getBean(Api.class);
        assertThat(AopUtils.isCglibProxy(api)).isEqualTo(classProxy);
        return api;
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void locksClassInterfaceInheritedAndComposedDeclarations(boolean classProxy) {
        Api api = start(classProxy);

        assertThat(api.onClass("1")).containsExactly("class:1");
        assertThat(api.onInterface("2")).containsExactly("interface:2");
        assertThat(api.composed("3")).containsExactly("composed:3");
        assertThat(api.handle("4")).containsExactly("generic:4");
        assertThat(api.onDefault()).containsExactly("default:");
        assertThat(api.onSuperclass()).containsExactly("superclass:");
        assertThat(api.implementedByAStranger()).containsExactly("inherited:");
        assertThat(api.unlocked()).isEmpty();
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void followsTheNearestDeclaration(boolean classProxy) {
        Api api = start(classProxy);

        assertThat(api.onBoth()).containsExactly("class:");
        assertThat(api.redeclared()).containsExactly("near:");
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void passesACheckedExceptionThroughUnchanged(boolean classProxy) {
        Api api = start(classProxy);
        IOException failure = new IOException("disk");

        assertThatThrownBy(() -> api.fail(failure)).isSameAs(failure).hasNoSuppressedExceptions();
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void waitsAndLocksOnTheAsyncThread(boolean classProxy) throws Exception {
        Api api = start(classProxy);
        app.holdElsewhere("async:1");

        CompletableFuture<List<String>> result = api.later("1");
        app.awaitWaiter("async:1");
        assertThat(result).isNotDone();
        app.releaseElsewhere();

        assertThat(result.get()).containsExactly("async:1");
    }

    interface Repository {
        @KeyLocked(type = "row", key = "#id")
        List<String> update(String id);
    }

    @Test
    void locksABeanThatIsOnlyAProxy() {
        MethodInterceptor implementation = call -> Application.heldByThisThread(app.locks);
        app.context.registerBean(Repository.class, () -> ProxyFactory.getProxy(Repository.class, implementation));
        app.startWith(new Class<?>[0]);

        assertThat(app.context.getBean(Repository.class).update("1")).containsExactly("row:1");
    }

    @Scope(value = "prototype", proxyMode = ScopedProxyMode.TARGET_CLASS)
    static class Scoped extends Witness {
        @KeyLocked(type = "package")
        List<String> packagePrivate() {
            return held();
        }

        @KeyLocked(type = "protected")
        protected List<String> guarded() {
            return held();
        }
    }

    @Test
    void locksNonPublicMethodsAndScopedBeans() {
        Scoped bean = app.start(Scoped.class);

        assertThat(bean.packagePrivate()).containsExactly("package:");
        assertThat(bean.guarded()).containsExactly("protected:");
    }
}
