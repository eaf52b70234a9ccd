package io.keylock.spring;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.keylock.KeyLockManager;
import io.keylock.KeyLockTimeoutException;
import io.keylock.jdbc.idempotent.IdempotencyConflictException;
import io.keylock.jdbc.idempotent.IdempotentSection;
import io.keylock.jdbc.idempotent.InvalidIdempotencyKeyException;
import java.io.IOException;
import java.security.Principal;
import java.sql.Connection;
import java.time.Duration;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import javax.sql.DataSource;
import org.aopalliance.intercept.MethodInterceptor;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.aop.Advisor;
import org.springframework.aop.support.NameMatchMethodPointcutAdvisor;
import org.springframework.beans.factory.config.BeanDefinition;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.datasource.DataSourceTransactionManager;
import org.springframework.jdbc.datasource.embedded.EmbeddedDatabaseBuilder;
import org.springframework.jdbc.datasource.embedded.EmbeddedDatabaseType;
import org.springframework.mock.web.MockHttpServletRequest;
import org.springframework.security.authentication.TestingAuthenticationToken;
import org.springframework.security.core.annotation.AuthenticationPrincipal;
import org.springframework.security.core.context.SecurityContextHolder;
import org.springframework.security.web.server.WebFilterChainProxy;
import org.springframework.transaction.annotation.EnableTransactionManagement;
import org.springframework.transaction.annotation.Isolation;
import org.springframework.transaction.annotation.Propagation;
import org.springframework.transaction.annotation.Transactional;
import org.springframework.transaction.support.TransactionSynchronizationManager;
import org.springframework.transaction.support.TransactionTemplate;
import org.springframework.web.context.request.RequestContextHolder;
import org.springframework.web.context.request.ServletRequestAttributes;
import org.springframework.web.reactive.DispatcherHandler;
import reactor.core.publisher.Mono;

class IdempotentTest {
    @RegisterExtension
    final Application app = new Application();

    private final JdbcTemplate main = database("main");
    private final JdbcTemplate other = database("other");

    @EnableTransactionManagement
    static class Transactions {}

    static class Payments {
        @Idempotent(type = "pay", key = "#key")
        public List<UUID> plain(String key, int amount) {
            return List.of(UUID.randomUUID());
        }

        @Idempotent(type = "pay", key = "#key", fingerprint = "''")
        public String bare(String key, Callable<String> body) throws Exception {
            return body.call();
        }

        @Transactional(noRollbackFor = IllegalStateException.class)
        @Idempotent(type = "pay", key = "#key", fingerprint = "''")
        public Object lenient(String key, Callable<?> body) throws Exception {
            return body.call();
        }

        @KeyLocked(type = "account", key = "#key")
        @Transactional(
                transactionManager = "other",
                propagation = Propagation.REQUIRES_NEW,
                isolation = Isolation.SERIALIZABLE)
        @Idempotent(type = "pay", key = "#key", fingerprint = "''")
        public void apart(String key, Runnable body) {
            body.run();
        }
    }

    @AfterEach
    void cleanUp() {
        SecurityContextHolder.clearContext();
        RequestContextHolder.resetRequestAttributes();
        main.execute("SHUTDOWN");
        other.execute("SHUTDOWN");
    }

    @Test
    void replaysADuplicateAndRefusesAnotherPayload() {
        Payments payments = start();

        assertThat(payments.plain("열쇠", 5)).isEqualTo(payments.plain("열쇠", 5)).isNotEqualTo(payments.plain("b", 5));
        assertThatThrownBy(() -> payments.plain("열쇠", 6)).isInstanceOf(IdempotencyConflictException.class);
    }

    @Test
    void refusesABadKey() {
        Payments payments = start();

        for (String key : new String[] {null, "", " \t", "x".repeat(256), "x".repeat(5000)}) {
            assertThatThrownBy(() -> payments.plain(key, 1)).isInstanceOf(InvalidIdempotencyKeyException.class);
        }
        assertThat(payments.plain("😀".repeat(255), 1)).hasSize(1);
    }

    @Test
    void aCheckedExceptionStoresNothingAndFollowsTheRollbackRules() throws Exception {
        Payments payments = start();
        Callable<String> failing = () -> {
            main.update("INSERT INTO work VALUES (1)");
            throw new IOException();
        };

        assertThatThrownBy(() -> payments.bare("a", failing)).isInstanceOf(IOException.class);
        assertThat(rows(main, "work")).isZero();
        assertThatThrownBy(() -> payments.lenient("a", failing)).isInstanceOf(IOException.class);
        assertThat(rows(main, "work")).isOne();
        assertThat(rows(main, "keylock_idempotency")).isZero();
        assertThat(payments.bare("a", () -> "third")).isEqualTo("third");
    }

    @Test
    void anUnreadableResultRollsBackWhateverTheRules() {
        record Receipt(int id) {}
        Payments payments = start();

        assertThatThrownBy(() -> payments.lenient("a", () -> new Receipt(main.update("INSERT INTO work VALUES (1)"))))
                .isInstanceOf(RuntimeException.class);
        assertThat(rows(main, "work") + rows(main, "keylock_idempotency")).isZero();
    }

    @Test
    void claimsUnderTheLockInTheMethodsOwnTransaction() {
        Payments payments = start();
        Runnable body = () -> {
            assertThat(app.context.getBean(KeyLockManager.class).isHeldByCurrentThread("account:a"))
                    .isTrue();
            assertThat(TransactionSynchronizationManager.getCurrentTransactionIsolationLevel())
                    .isEqualTo(Connection.TRANSACTION_SERIALIZABLE);
            assertThat(rows(other, "keylock_idempotency")).isOne();
            other.update("INSERT INTO work VALUES (1)");
        };

        new TransactionTemplate(app.context.getBean("other", DataSourceTransactionManager.class))
                .executeWithoutResult(outer -> {
                    payments.apart("a", body);
                    outer.setRollbackOnly();
                });
        payments.apart("a", body);

        assertThat(rows(other, "work")).isOne();
        assertThat(rows(main, "keylock_idempotency")).isZero();
    }

    @Test
    void aDuplicateOfARunningCallTimesOut() throws Exception {
        Payments payments = start();

        payments.bare("a", () -> {
            assertThatThrownBy(app.inBackground(() -> payments.bare("a", () -> "second"))::get)
                    .hasCauseInstanceOf(KeyLockTimeoutException.class);
            return "first";
        });
        assertThat(payments.bare("a", () -> "third")).isEqualTo("first");
    }

    @Test
    void anotherCallerIsNotReplayedEvenWithAnExplicitFingerprint() throws Exception {
        Payments payments = start();
        SecurityContextHolder.getContext().setAuthentication(new TestingAuthenticationToken("ann", "1"));
        payments.bare("a", () -> "ann's");
        SecurityContextHolder.getContext().setAuthentication(new TestingAuthenticationToken("ann", "2"));
        assertThat(payments.bare("a", () -> "again")).isEqualTo("ann's");

        SecurityContextHolder.getContext().setAuthentication(new TestingAuthenticationToken("bob", "1"));
        assertThatThrownBy(() -> payments.bare("a", () -> "bob's")).isInstanceOf(IdempotencyConflictException.class);
    }

    @Test
    void theRequestsPrincipalIsTheCallerWithoutSpringSecurity() {
        Payments payments = start();
        MockHttpServletRequest request = new MockHttpServletRequest();
        RequestContextHolder.setRequestAttributes(new ServletRequestAttributes(request));
        request.setUserPrincipal(() -> "ann");
        assertThat(payments.plain("a", 1)).isEqualTo(payments.plain("a", 1));

        request.setUserPrincipal(() -> "bob");
        assertThatThrownBy(() -> payments.plain("a", 1)).isInstanceOf(IdempotencyConflictException.class);
    }

    @Test
    void aReplayPassesAdviceOfTheLowestPrecedence() {
        AtomicBoolean denied = new AtomicBoolean();
        NameMatchMethodPointcutAdvisor security = new NameMatchMethodPointcutAdvisor((MethodInterceptor) call -> {
            if (denied.get()) {
                throw new SecurityException();
            }
            return call.proceed();
        });
        security.setMappedName("plain");
        app.context.registerBean(
                "security", Advisor.class, () -> security, bean -> bean.setRole(BeanDefinition.ROLE_INFRASTRUCTURE));
        Payments payments = start();
        payments.plain("a", 1);

        denied.set(true);
        assertThatThrownBy(() -> payments.plain("a", 1)).isInstanceOf(SecurityException.class);
    }

    static class NoCaller {
        @Idempotent(type = "t", key = "#p0", fingerprint = "''")
        public void run(String key) {}
    }

    static class LateCaller {
        @Idempotent(type = "t", key = "#p0")
        public void run(String key, @AuthenticationPrincipal Mono<String> user) {}
    }

    static class SeenCaller {
        @Idempotent(type = "t", key = "#p0")
        public UUID plain(String key, Principal user) {
            return UUID.randomUUID();
        }

        @Idempotent(type = "u", key = "#p0")
        public UUID annotated(String key, @AuthenticationPrincipal String user) {
            return UUID.randomUUID();
        }
    }

    @ParameterizedTest
    @ValueSource(classes = {NoCaller.class, LateCaller.class})
    void reactiveSecurityRefusesAMethodThatCannotSeeItsCaller(Class<?> bean) {
        app.context.registerBean(WebFilterChainProxy.class, () -> new WebFilterChainProxy(List.of()));
        assertThat(app.refusalOf(Transactions.class, bean)).hasMessageContainingAll("WebFlux", "Principal");
    }

    @Test
    void webFluxRefusesItAlsoWhenTheApplicationAuthenticatesInAFilterOfItsOwn() {
        assertThat(app.refusalOf(Transactions.class, DispatcherHandler.class, NoCaller.class))
                .hasMessageContainingAll("WebFlux", "Principal");
    }

    @Test
    void underReactiveSecurityAParameterTellsCallersApartEvenIfTheyPrintAlike() {
        record User(int id) {
            @Override
            public String toString() {
                return "User[hidden]";
            }
        }
        app.context.registerBean(WebFilterChainProxy.class, () -> new WebFilterChainProxy(List.of()));
        SeenCaller bean = app.start(SeenCaller.class, Transactions.class);

        assertThat(bean.annotated("a", "ann")).isEqualTo(bean.annotated("a", "ann"));
        assertThatThrownBy(() -> bean.annotated("a", "bob")).isInstanceOf(IdempotencyConflictException.class);
        assertThat(bean.plain("b", null)).isEqualTo(bean.plain("b", null));
        assertThat(bean.plain("a", new TestingAuthenticationToken(new User(1), "1")))
                .isEqualTo(bean.plain("a", new TestingAuthenticationToken(new User(1), "2")));
        assertThatThrownBy(() -> bean.plain("a", new TestingAuthenticationToken(new User(2), "1")))
                .isInstanceOf(IdempotencyConflictException.class);
    }

    @Test
    void underReactiveSecurityAThreadsOwnContextDoesNotHideTheParameter() {
        app.context.registerBean(WebFilterChainProxy.class, () -> new WebFilterChainProxy(List.of()));
        SeenCaller bean = app.start(SeenCaller.class, Transactions.class);
        SecurityContextHolder.getContext().setAuthentication(new TestingAuthenticationToken("system", "1"));

        assertThat(bean.annotated("a", "ann")).isEqualTo(bean.annotated("a", "ann"));
        assertThatThrownBy(() -> bean.annotated("a", "bob")).isInstanceOf(IdempotencyConflictException.class);
    }

    static class BadExpression {
        @Idempotent(type = "t", key = "#p0", fingerprint = "#nothing")
        public void run(String key) {}
    }

    static class SelfCall {
        public void outer() {
            run("a");
        }

        @Idempotent(type = "t", key = "#p0")
        public void run(String key) {}
    }

    static class Final {
        @Idempotent(type = "t", key = "#p0")
        public final void run(String key) {}
    }

    static class Unfinished {
        @Idempotent(type = "t", key = "#p0")
        public CompletableFuture<String> run(String key) {
            return new CompletableFuture<>();
        }
    }

    static class ReadOnly {
        @Transactional(readOnly = true)
        @Idempotent(type = "t", key = "#p0")
        public void run(String key) {}
    }

    @ParameterizedTest
    @CsvSource({
        "BadExpression, #nothing",
        "SelfCall, takes no claim",
        "Final, is final",
        "Unfinished, its claim would end",
        "ReadOnly, read-only"
    })
    void refusesAMistakeAtStartUp(String bean, String message) throws Exception {
        assertThat(app.refusalOf(Transactions.class, Class.forName(getClass().getName() + "$" + bean)))
                .hasMessageContainingAll("@Idempotent method", message);
    }

    @Test
    void refusesAMissingTable() {
        main.execute("DROP TABLE keylock_idempotency");
        assertThat(app.refusalOf(Transactions.class, Payments.class)).hasMessageContaining("schema-h2.sql");
    }

    @Test
    void refusesAManagerWithNoSection() {
        app.context.removeBeanDefinition("otherSection");
        assertThat(app.refusalOf(Transactions.class, Payments.class)).hasMessageContaining("no IdempotentSection");
    }

    @Test
    void refusesABeanWithNoProxy() {
        app.context.getBeanFactory().registerSingleton("readyMade", new Payments());
        assertThat(app.refusalOf(Transactions.class)).hasMessageContaining("got no proxy");
    }

    private Payments start() {
        return app.start(Payments.class, Transactions.class);
    }

    private JdbcTemplate database(String name) {
        DataSource source = new EmbeddedDatabaseBuilder()
                .setType(EmbeddedDatabaseType.H2)
                .generateUniqueName(true)
                .addScript("io/keylock/jdbc/idempotent/schema-h2.sql")
                .build();
        DataSourceTransactionManager manager = new DataSourceTransactionManager(source);
        boolean primary = name.equals("main");
        app.context.registerBean(
                name, DataSourceTransactionManager.class, () -> manager, bean -> bean.setPrimary(primary));
        app.context.registerBean(
                name + "Section",
                IdempotentSection.class,
                () -> IdempotentSection.builder(source, manager)
                        .waitTimeout(Duration.ofMillis(300))
                        .build(),
                bean -> bean.setPrimary(primary));
        JdbcTemplate jdbc = new JdbcTemplate(source);
        jdbc.execute("CREATE TABLE work (id INT)");
        return jdbc;
    }

    private static int rows(JdbcTemplate jdbc, String table) {
        return jdbc.queryForObject("SELECT COUNT(*) FROM " + table, Integer.class);
    }
}
