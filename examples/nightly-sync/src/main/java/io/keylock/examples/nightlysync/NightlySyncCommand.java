package io.keylock.examples.nightlysync;

import io.keylock.examples.servers.ExampleCommand;
import java.util.Map;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** The options of {@code examples/run nightly-sync}. */
@Command(
        name = "examples/run nightly-sync",
        description = {
            "Runs a Spring Batch job that meets deadlocks and bad rows, unprotected and protected, and prints what each stored and lost.",
            ""
        })
public final class NightlySyncCommand extends ExampleCommand {

    @Option(
            names = "--customers",
            paramLabel = "N",
            description = "Customers, with 30 rows each, 1 to 10000 (default 500).")
    int customers = 500;

    @Override
    protected Map<String, Object> properties() {
        // The demo starts its own runs, and a scheduled one would spoil their counts.
        return Map.of("demo.customers", within("--customers", customers, 1, 10_000), "sync.cron", "-");
    }
}
