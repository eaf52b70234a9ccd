package io.keylock.torture;

import io.keylock.torture.client.Settings;
import io.keylock.torture.client.Subject;
import io.keylock.torture.virtual.VirtualThreads;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;

/** The command line of {@code verification/torture/run}, whose usage text describes it. */
public final class Main {

    private Main() {}

    public static void main(String[] args) throws Exception {
        if (args.length == 1 && args[0].equalsIgnoreCase("virtual-threads")) {
            System.exit(VirtualThreads.run(System.out) ? 0 : 1);
        }
        Plan plan;
        try {
            plan = parse(args);
        } catch (IllegalArgumentException refused) {
            System.err.println(
                    "verification/torture/run: " + refused.getMessage() + " See verification/torture/run --help.");
            System.exit(2);
            return;
        }
        Verdict verdict = Torture.run(plan, Path.of("runs"), System.out);
        System.out.print(verdict.text());
        System.exit(verdict.passed() ? 0 : 1);
    }

    static Plan parse(String... args) {
        String name = args.length == 0 ? "" : args[0];
        Subject subject = Arrays.stream(Subject.values())
                .filter(each -> each.toString().equalsIgnoreCase(name))
                .findFirst()
                .orElseThrow(() -> new IllegalArgumentException(
                        "'" + name + "' is none of " + Arrays.toString(Subject.values()) + "."));
        Map<String, Integer> options =
                new HashMap<>(Map.of("--faults", 1_000, "--pace", 180, "--transfers", 0, "--seed", 1, "--minutes", 40));
        Settings settings = Settings.DEFAULT;
        for (int i = 1; i < args.length; i++) {
            String[] given = args[i].split("=", 2);
            String option = given[0].toLowerCase(Locale.ROOT);
            if (args[i].equalsIgnoreCase("--short-lease")) {
                settings = Settings.SHORT;
                continue;
            }
            if (!options.containsKey(option)) {
                throw new IllegalArgumentException("There is no option '" + given[0] + "'.");
            }
            String value = given.length == 2 ? given[1] : ++i < args.length ? args[i] : "";
            if (!value.matches("[0-9]{1,7}")) {
                throw new IllegalArgumentException(
                        option + " takes a whole number from 0 to 9999999, but got '" + value + "'.");
            }
            options.put(option, Integer.valueOf(value));
        }
        if (options.getOrDefault("--pace", 0) == 0) {
            throw new IllegalArgumentException("--pace must be 1 or more.");
        }
        return new Plan(
                subject,
                settings,
                options.getOrDefault("--faults", 0),
                options.getOrDefault("--pace", 0),
                options.getOrDefault("--transfers", 0),
                options.getOrDefault("--seed", 0),
                Duration.ofMinutes(options.getOrDefault("--minutes", 0)));
    }
}
