package io.keylock.examples.testing;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.springframework.test.web.servlet.request.MockMvcRequestBuilders.get;

import io.keylock.KeyLockManager;
import io.keylock.TransactionSection;
import io.keylock.spring.KeyLocked;
import io.keylock.spring.boot.KeyLockAutoConfiguration;
import java.io.IOException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.boot.context.annotation.ImportCandidates;
import org.springframework.boot.test.autoconfigure.jdbc.JdbcTest;
import org.springframework.boot.test.autoconfigure.web.servlet.WebMvcTest;
import org.springframework.context.ApplicationContext;
import org.springframework.context.annotation.Import;
import org.springframework.core.io.Resource;
import org.springframework.core.io.support.PathMatchingResourcePatternResolver;
import org.springframework.core.type.classreading.MetadataReaderFactory;
import org.springframework.core.type.classreading.SimpleMetadataReaderFactory;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.test.context.ContextConfiguration;
import org.springframework.test.context.TestContextManager;
import org.springframework.test.context.TestPropertySource;
import org.springframework.test.context.bean.override.mockito.MockitoBean;
import org.springframework.test.web.servlet.MockMvc;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.RestController;

/** What each kind of slice does with each backend. It stands outside the packages that the application scans. */
class SlicesTest {

    @RestController
    static class Orders {
        private final ApplicationContext context;

        Orders(ApplicationContext context) {
            this.context = context;
        }

        @GetMapping("/orders/{id}")
        @KeyLocked(type = "order", key = "#id")
        public boolean isLocked(@PathVariable String id) {
            return context.getBean(KeyLockManager.class).isHeldByCurrentThread("order:" + id);
        }
    }

    static class NoBeans {}

    /** With a Redis address that no client accepts. */
    @ContextConfiguration(classes = NoBeans.class)
    @TestPropertySource(properties = {"spring.config.name=none", "spring.data.redis.url=unusable"})
    static class Slice {}

    @WebMvcTest(properties = "keylock.backend=memory")
    @Import(Orders.class)
    static class WebInMemory extends Slice {}

    @JdbcTest(properties = "keylock.backend=memory")
    @Import(Orders.class)
    static class JdbcInMemory extends Slice {}

    @WebMvcTest(properties = "keylock.backend=mysql")
    static class WebWithMockedLocking extends Slice {
        @MockitoBean
        Orders orders;
    }

    @WebMvcTest(properties = "keylock.backend=redis")
    static class WebWithUnusedRedis extends Slice {}

    @JdbcTest(properties = "keylock.backend=mysql")
    static class JdbcWithUnusedMySql extends Slice {}

    @WebMvcTest(properties = "keylock.backend=mysql")
    @Import(Orders.class)
    static class WebLockingOnMySql extends Slice {}

    @JdbcTest(properties = "keylock.backend=mysql")
    @Import(Orders.class)
    static class EmbeddedLockingOnMySql extends Slice {}

    @WebMvcTest(properties = "keylock.backend=redis")
    @Import(Orders.class)
    static class WebLockingOnRedis extends Slice {}

    @Test
    void locksAControllersMethod() throws Exception {
        MockMvc mvc = start(WebInMemory.class).getBean(MockMvc.class);

        assertThat(mvc.perform(get("/orders/42")).andReturn().getResponse().getContentAsString())
                .isEqualTo("true");
    }

    @Test
    void keepsAKeyForTheTransactionOfAJdbcSlice() {
        ApplicationContext context = start(JdbcInMemory.class);
        KeyLockManager locks = context.getBean(KeyLockManager.class);

        context.getBean(TransactionSection.class).run(() -> {
            assertThat(context.getBean(Orders.class).isLocked("42")).isTrue();
            assertThat(locks.isHeldByCurrentThread("order:42")).isTrue();
        });

        assertThat(locks.heldKeys()).isEmpty();
    }

    @ParameterizedTest
    @ValueSource(classes = {WebWithMockedLocking.class, WebWithUnusedRedis.class})
    void needsNoServerWhereNothingLocks(Class<?> slice) {
        assertThat(start(slice).getBeanNamesForType(KeyLockManager.class)).hasSize(1);
    }

    @Test
    void leavesAnEmbeddedDatabaseUsableWhereNothingLocks() {
        JdbcTemplate jdbc = start(JdbcWithUnusedMySql.class).getBean(JdbcTemplate.class);

        assertThat(jdbc.queryForObject("SELECT 1", Integer.class)).isOne();
    }

    @ParameterizedTest
    @ValueSource(classes = {WebLockingOnMySql.class, EmbeddedLockingOnMySql.class})
    void failsWithTheRemedyWhereMySqlIsNeededAndMissing(Class<?> slice) {
        assertThatThrownBy(() -> start(slice)).rootCause().hasMessageContaining("keylock.backend");
    }

    @Test
    void failsWhereRedisIsNeededAndMissing() {
        assertThatThrownBy(() -> start(WebLockingOnRedis.class)).rootCause().hasMessageContaining("spring.data.redis");
    }

    @Test
    void everySliceOfBootImportsKeyLock() throws IOException {
        MetadataReaderFactory readers = new SimpleMetadataReaderFactory();
        Resource[] slices = new PathMatchingResourcePatternResolver()
                .getResources("classpath*:org/springframework/boot/**/autoconfigure/**/*Test.class");

        assertThat(slices).isNotEmpty().allSatisfy(slice -> {
            Class<?> annotation = Class.forName(
                    readers.getMetadataReader(slice).getClassMetadata().getClassName());
            assertThat(ImportCandidates.load(annotation, null))
                    .as(annotation.getName())
                    .contains(KeyLockAutoConfiguration.class.getName());
        });
    }

    private static ApplicationContext start(Class<?> slice) {
        return new TestContextManager(slice).getTestContext().getApplicationContext();
    }
}
