package io.keylock.examples.testing;

import static org.assertj.core.api.Assertions.assertThat;

import io.keylock.examples.reservation.domain.StockItem;
import io.keylock.spring.KeyLocked;
import io.keylock.spring.boot.KeyLockAutoConfiguration;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.springframework.boot.autoconfigure.AutoConfigurations;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.data.jpa.repository.Modifying;
import org.springframework.data.jpa.repository.Query;
import org.springframework.data.jpa.repository.support.JpaRepositoryFactory;
import org.springframework.data.repository.Repository;
import org.springframework.data.repository.core.support.RepositoryComposition.RepositoryFragments;
import org.springframework.jdbc.datasource.DriverManagerDataSource;
import org.springframework.orm.jpa.LocalContainerEntityManagerFactoryBean;
import org.springframework.orm.jpa.SharedEntityManagerCreator;
import org.springframework.orm.jpa.vendor.HibernateJpaVendorAdapter;

/** The self-call check on Spring Data JPA's own implementation, whose {@code deleteById} calls {@code delete}. */
class JpaRepositoryTest {
    private static final LocalContainerEntityManagerFactoryBean JPA = new LocalContainerEntityManagerFactoryBean();

    interface Locked extends Repository<StockItem, String> {
        @KeyLocked(type = "item", key = "#p0.sku")
        void delete(StockItem item);
    }

    interface Bypassing extends Locked {
        void deleteById(String sku);
    }

    interface Covering extends Locked {
        @KeyLocked(type = "item", key = "#p0")
        void deleteById(String sku);
    }

    interface Querying extends Locked {
        @Modifying
        @Query("delete from StockItem where sku = ?1")
        void deleteById(String sku);
    }

    public interface Deletion {
        void deleteById(String sku);
    }

    public static class OwnDeletion implements Deletion {
        @Override
        public void deleteById(String sku) {}
    }

    interface Composed extends Locked, Deletion {}

    @BeforeAll
    static void connect() {
        JPA.setDataSource(new DriverManagerDataSource("jdbc:h2:mem:"));
        JPA.setJpaVendorAdapter(new HibernateJpaVendorAdapter());
        JPA.setPackagesToScan(StockItem.class.getPackageName());
        JPA.afterPropertiesSet();
    }

    @AfterAll
    static void disconnect() {
        JPA.destroy();
    }

    @Test
    void refusesAMethodThatReachesALockedOneBehindTheProxy() {
        with(Bypassing.class)
                .run(context ->
                        assertThat(context).getFailure().hasStackTraceContaining("SimpleJpaRepository.deleteById("));
    }

    @Test
    void acceptsItWithALockOfItsOwn() {
        with(Covering.class).run(context -> assertThat(context).hasNotFailed());
    }

    @Test
    void acceptsItAsAQuery() {
        with(Querying.class).run(context -> assertThat(context).hasNotFailed());
    }

    @Test
    void acceptsItFromAFragment() {
        with(Composed.class, new OwnDeletion())
                .run(context -> assertThat(context).hasNotFailed());
    }

    private static <R> ApplicationContextRunner with(Class<R> type, Object... fragments) {
        JpaRepositoryFactory factory = new JpaRepositoryFactory(
                SharedEntityManagerCreator.createSharedEntityManager(JPA.getNativeEntityManagerFactory()));
        return new ApplicationContextRunner()
                .withConfiguration(AutoConfigurations.of(KeyLockAutoConfiguration.class))
                .withPropertyValues("keylock.backend=memory")
                .withBean(type, () -> factory.getRepository(type, RepositoryFragments.just(fragments)));
    }
}
