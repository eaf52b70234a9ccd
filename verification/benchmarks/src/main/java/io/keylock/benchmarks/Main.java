package io.keylock.benchmarks;

import io.keylock.benchmarks.annotation.AnnotationSuite;
import io.keylock.benchmarks.bulk.BulkSuite;
import io.keylock.benchmarks.duplicates.DuplicatesSuite;
import io.keylock.benchmarks.memory.MemorySuite;
import io.keylock.benchmarks.pool.PoolSuite;
import io.keylock.benchmarks.redis.RedisSuite;
import io.keylock.benchmarks.report.Plan;
import io.keylock.benchmarks.report.Report;
import io.keylock.benchmarks.report.Suite;
import io.keylock.benchmarks.sql.Product;
import io.keylock.benchmarks.sql.SqlSuite;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.TreeSet;

/** Runs one suite, prints its report and writes its figures to {@code results/SUITE.tsv}. */
public final class Main {
    private static final Map<String, Suite> SUITES = Map.of(
            "memory",
            new MemorySuite(),
            "annotation",
            new AnnotationSuite(),
            "bulk",
            new BulkSuite(),
            "mysql",
            new SqlSuite(Product.MYSQL),
            "postgresql",
            new SqlSuite(Product.POSTGRESQL),
            "pool",
            new PoolSuite(),
            "redis",
            new RedisSuite(),
            "duplicates",
            new DuplicatesSuite());

    private Main() {}

    /** Takes {@code SUITE [--quick] [FILTER]}. A missed target is reported, and is no failure. */
    public static void main(String[] args) throws Exception {
        String name = args.length == 0 ? "" : args[0];
        Suite suite = SUITES.get(name);
        if (suite == null) {
            throw exit("There is no suite '" + name + "'. Choose stress or one of " + new TreeSet<>(SUITES.keySet()));
        }
        Plan plan;
        try {
            plan = Plan.parse(List.of(args).subList(1, args.length));
        } catch (IllegalArgumentException e) {
            throw exit(String.valueOf(e.getMessage()));
        }

        Report report = new Report(name, plan);
        suite.run(plan, report);
        if (report.isEmpty()) {
            throw exit("No workload/subject of the " + name + " suite matches '" + plan.filter() + "'");
        }
        System.out.print(report.markdown());

        // A tuning run must not replace the figures of a whole one.
        Path file =
                Files.createDirectories(Path.of("results")).resolve(name + (plan.isWhole() ? "" : ".rough") + ".tsv");
        Files.writeString(file, report.tabSeparated());
        System.err.println("\nWrote " + file.toAbsolutePath());
    }

    private static AssertionError exit(String message) {
        System.err.println(message);
        System.exit(2);
        return new AssertionError("System.exit returned");
    }
}
