package io.keylock.benchmarks.duplicates;

import static java.util.Objects.requireNonNull;

import io.keylock.benchmarks.load.MySqlDatabase;
import io.keylock.examples.reservation.ReservationApplication;
import io.keylock.examples.reservation.domain.ReservationRequest;
import io.keylock.examples.reservation.domain.ReservationService;
import io.keylock.examples.reservation.domain.StockItemRepository;
import io.keylock.examples.reservation.strategy.ClaimStrategy;
import io.keylock.examples.reservation.strategy.LockStrategy;
import io.keylock.examples.reservation.strategy.RecoverStrategy;
import io.keylock.examples.reservation.strategy.ReservationStrategy;
import io.keylock.jdbc.idempotent.IdempotentSection;
import java.util.ArrayList;
import java.util.List;
import javax.sql.DataSource;
import org.springframework.boot.WebApplicationType;
import org.springframework.boot.autoconfigure.data.redis.RedisAutoConfiguration;
import org.springframework.boot.autoconfigure.integration.IntegrationAutoConfiguration;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.core.io.ClassPathResource;
import org.springframework.jdbc.datasource.init.ResourceDatabasePopulator;
import org.springframework.transaction.PlatformTransactionManager;
import org.springframework.transaction.support.TransactionTemplate;

/** The reservation example as it ships, without its web server, and with its locks and data on the database. */
final class Application implements AutoCloseable {
    static final String SECTION = "IdempotentSection";

    private final ConfigurableApplicationContext context;
    private final ReservationService service;
    private final TransactionTemplate transactions;
    private final IdempotentSection section;

    Application(MySqlDatabase database) {
        new ResourceDatabasePopulator(new ClassPathResource("io/keylock/jdbc/idempotent/schema-mysql.sql"))
                .execute(requireNonNull(database.admin().getDataSource()));

        // Arguments, since they outrank the environment, which may name another database.
        List<String> arguments = new ArrayList<>(database.springArguments());
        arguments.add("--spring.profiles.active=mysql");
        // The other suites' peers are on the class path too.
        arguments.add("--spring.data.redis.repositories.enabled=false");
        arguments.add("--spring.autoconfigure.exclude=" + IntegrationAutoConfiguration.class.getName() + ","
                + RedisAutoConfiguration.class.getName());
        context = new SpringApplicationBuilder(ReservationApplication.class)
                .web(WebApplicationType.NONE)
                .run(arguments.toArray(String[]::new));

        PlatformTransactionManager transactionManager = context.getBean(PlatformTransactionManager.class);
        service = context.getBean(ReservationService.class);
        transactions = new TransactionTemplate(transactionManager);
        section = IdempotentSection.builder(context.getBean(DataSource.class), transactionManager)
                .build();
    }

    List<Subject> subjects() {
        return List.of(
                subject(context.getBean(LockStrategy.class)),
                subject(context.getBean(RecoverStrategy.class)),
                subject(context.getBean(ClaimStrategy.class)),
                new Subject(SECTION, this::reserveInTheSection));
    }

    StockItemRepository stock() {
        return context.getBean(StockItemRepository.class);
    }

    IdempotentSection section() {
        return section;
    }

    void runEmptyTransaction() {
        transactions.executeWithoutResult(status -> {});
    }

    @Override
    public void close() {
        context.close();
    }

    private static Subject subject(ReservationStrategy strategy) {
        return new Subject(strategy.name(), request -> strategy.reserve(request).reservationId());
    }

    /** The body is the plain insert that the recover strategy begins with. The lines are in SKU order. */
    private long reserveInTheSection(ReservationRequest request) {
        return Long.parseLong(section.run(
                "order:" + request.orderId(),
                request.lines().toString(),
                () -> Long.toString(service.insert(request).reservationId())));
    }
}
