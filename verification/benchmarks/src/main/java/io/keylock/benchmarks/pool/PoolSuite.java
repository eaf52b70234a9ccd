package io.keylock.benchmarks.pool;

import static io.keylock.benchmarks.report.Target.atLeast;

import io.keylock.benchmarks.load.MySqlDatabase;
import io.keylock.benchmarks.load.Rounds;
import io.keylock.benchmarks.report.Figure;
import io.keylock.benchmarks.report.Plan;
import io.keylock.benchmarks.report.Report;
import io.keylock.benchmarks.report.Suite;
import io.keylock.jdbc.PinningDataSource;
import io.keylock.spring.boot.KeyLockAutoConfiguration;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import javax.sql.DataSource;
import org.springframework.boot.Banner;
import org.springframework.boot.WebApplicationType;
import org.springframework.boot.autoconfigure.ImportAutoConfiguration;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.support.GenericApplicationContext;

/**
 * Times queries through one HikariCP pool: bare, in a {@link PinningDataSource}, and as the bean that Spring Boot hands out.
 * The three take turns call by call, on the same connection, and the median call counts.
 */
public final class PoolSuite implements Suite {
    private static final String UNIT = "µs a call";
    private static final String BARE = "bare-pool";
    private static final String PINNED = "PinningDataSource";
    private static final String BEAN = "boot-bean";

    private record Subject(String name, DataSource source) {}

    private record Workload(String name, String description, int seconds, Rounds.Turn<DataSource, Long> nanos) {}

    @ImportAutoConfiguration(KeyLockAutoConfiguration.class)
    static final class Application {}

    @Override
    public void run(Plan plan, Report report) throws Exception {
        try (MySqlDatabase database = new MySqlDatabase()) {
            DataSource pool = database.newPool(2, "&rewriteBatchedStatements=true");
            Queries queries = new Queries(pool);
            Workload read = new Workload(
                    "read-1000",
                    "Borrows a connection and reads 1,000 rows of four columns.",
                    8,
                    source -> queries.read(source, Queries.ROWS));
            Workload batch = new Workload(
                    "batch-1000",
                    "Borrows a connection and inserts 1,000 such rows, in a batch that the driver sends as one statement.",
                    12,
                    queries::batch);
            Workload one = new Workload(
                    "read-1", "Borrows a connection and reads one row.", 3, source -> queries.read(source, 1));
            try (ConfigurableApplicationContext application = start(pool)) {
                DataSource bean = application.getBean(DataSource.class);
                if (!bean.isWrapperFor(PinningDataSource.class)) {
                    throw new IllegalStateException("The application's pool is not pinned");
                }
                List<Subject> subjects = List.of(
                        new Subject(BARE, pool),
                        new Subject(PINNED, new PinningDataSource(pool)),
                        new Subject(BEAN, bean));
                // Short calls first: only their number gets the code that runs once a call compiled.
                for (Workload workload : List.of(one, read, batch)) {
                    measure(plan, report, workload, subjects);
                }
            }
            for (Workload workload : List.of(read, batch)) {
                String name = workload.name();
                for (String subject : List.of(PINNED, BEAN)) {
                    double ratio = report.value(name, BARE, UNIT) / report.value(name, subject, UNIT);
                    report.judge(name, "speed, " + subject + " / " + BARE, ratio, atLeast(0.97));
                }
            }
        }
    }

    private static ConfigurableApplicationContext start(DataSource pool) {
        return new SpringApplicationBuilder(Application.class)
                .web(WebApplicationType.NONE)
                .bannerMode(Banner.Mode.OFF)
                .initializers((GenericApplicationContext context) -> context.registerBean(DataSource.class, () -> pool))
                .run("--keylock.backend=mysql");
    }

    private static void measure(Plan plan, Report report, Workload workload, List<Subject> all) throws Exception {
        List<Subject> subjects = all.stream()
                .filter(subject -> plan.includes(workload.name(), subject.name()))
                .toList();
        int divisor = plan.quick() ? 4 : 1;
        takeTurns(workload, subjects, Duration.ofSeconds(4).dividedBy(divisor));
        report.describe(workload.name(), workload.description());
        takeTurns(workload, subjects, Duration.ofSeconds(workload.seconds()).dividedBy(divisor))
                .forEach((subject, nanos) -> report.add(
                        new Figure(workload.name(), subject.name(), UNIT, Rounds.median(nanos, each -> each / 1e3))));
    }

    private static Map<Subject, List<Long>> takeTurns(Workload workload, List<Subject> subjects, Duration time)
            throws Exception {
        Map<Subject, List<Long>> all = new LinkedHashMap<>();
        long start = System.nanoTime();
        while (!subjects.isEmpty() && System.nanoTime() - start < time.toNanos()) {
            Rounds.run(subjects.size(), subjects, subject -> workload.nanos().take(subject.source()))
                    .forEach((subject, nanos) -> all.computeIfAbsent(subject, first -> new ArrayList<>())
                            .addAll(nanos));
        }
        return all;
    }
}
