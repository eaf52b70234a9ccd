package io.keylock.spring.defaults;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.keylock.KeyLockManager;
import io.keylock.jdbc.idempotent.IdempotencyConflictException;
import io.keylock.jdbc.idempotent.IdempotentSection;
import io.keylock.spring.Idempotent;
import io.keylock.spring.KeyLocked;
import io.keylock.spring.defaults.Service.Access;
import io.keylock.spring.defaults.Service.Backend;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.springframework.context.annotation.AnnotationConfigApplicationContext;
import org.springframework.core.io.ClassPathResource;
import org.springframework.jdbc.datasource.init.ResourceDatabasePopulator;
import org.springframework.transaction.PlatformTransactionManager;
import org.springframework.transaction.annotation.Transactional;

/** Duplicates of requests that change one entity, on MySQL. */
class IdempotentJpaIT extends OnRealServers {
    record Receipt(String request, int total) {}

    static class Deposits {
        private final Service service;

        Deposits(Service service) {
            this.service = service;
        }

        @KeyLocked(type = "counter", key = "1")
        @Idempotent(type = "deposit", key = "#request")
        @Transactional
        public Receipt deposit(String request, int times) {
            for (int i = 0; i < times; i++) {
                service.increment();
            }
            if (times > 100) {
                throw new ArithmeticException();
            }
            return new Receipt(request, service.read(1));
        }

        @Idempotent(type = "delegated", key = "#request")
        @Transactional
        public Receipt lockInside(String request) {
            service.locked.joining(service::increment);
            return new Receipt(request, service.read(1));
        }
    }

    @ParameterizedTest
    @EnumSource
    void eachRequestCountsOnceAndItsDuplicatesGetItsReceipt(Backend backend) throws Exception {
        Service service = start(backend, Access.JPA);
        Service second = backend == Backend.MEMORY ? service : start(backend, Access.JPA);
        new ResourceDatabasePopulator(new ClassPathResource("io/keylock/jdbc/idempotent/schema-mysql.sql"))
                .execute(service.pool);
        try (var one = application(service);
                var other = application(second)) {
            Set<Receipt> receipts = ConcurrentHashMap.newKeySet();
            AtomicInteger callers = new AtomicInteger();
            fourCallers(meet -> {
                int caller = callers.getAndIncrement();
                Deposits deposits = (caller % 2 == 0 ? one : other).getBean(Deposits.class);
                for (int round = 0; round < 3; round++) {
                    String request = round + "-" + caller / 2;
                    meet.run();
                    receipts.add(deposits.deposit(request, 1));
                    meet.run();
                    (caller % 2 == 0 ? service : second).openInView(() -> receipts.add(deposits.lockInside(request)));
                }
            });
            assertThat(receipts).hasSize(12).extracting(Receipt::total).doesNotHaveDuplicates();

            Deposits deposits = one.getBean(Deposits.class);
            assertThatThrownBy(() -> deposits.deposit("0-0", 2)).isInstanceOf(IdempotencyConflictException.class);
            assertThatThrownBy(() -> deposits.deposit("new", 101)).isInstanceOf(ArithmeticException.class);
            assertThat(deposits.deposit("new", 1).total()).isEqualTo(13);
            assertThat(stored()).isEqualTo(13);
        }
    }

    private static AnnotationConfigApplicationContext application(Service service) {
        AnnotationConfigApplicationContext context = new AnnotationConfigApplicationContext();
        context.register(Service.Advice.class);
        context.registerBean(KeyLockManager.class, () -> service.locks, bean -> bean.setDestroyMethodName(""));
        context.registerBean(PlatformTransactionManager.class, () -> service.manager);
        context.registerBean(
                IdempotentSection.class,
                () -> IdempotentSection.builder(service.dataSource, service.manager)
                        .build());
        context.registerBean(Deposits.class, () -> new Deposits(service));
        context.refresh();
        return context;
    }
}
