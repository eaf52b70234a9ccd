package io.keylock.examples.servers;

import java.util.Map;
import org.springframework.boot.SpringApplication;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.core.env.ConfigurableEnvironment;
import org.springframework.core.env.StandardEnvironment;
import org.springframework.core.env.SystemEnvironmentPropertySource;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;

/** An example's command line, which becomes the properties of its Spring application. */
@Command(
        sortOptions = false,
        abbreviateSynopsis = true,
        usageHelpWidth = 110,
        footer = {
            "",
            "Needs JDK 17 or later and Maven 3.8 or later. A throw-away MySQL needs Docker, MySQL's mysqld on the PATH,"
                    + " or micromamba, which then installs it into .cache. So do PostgreSQL, with postgres, and Redis, with redis-server.",
            "Exit status: 0 if each protected flow kept every rule, 1 if not, 2 if the demo could not be built or"
                    + " started, or an option is wrong."
        })
public abstract class ExampleCommand {
    private static final String PROFILES = "spring.profiles.active";

    @Mixin
    ServerOptions servers = new ServerOptions();

    @Option(
            names = {"-h", "--help"},
            usageHelp = true,
            description = "Show this text.")
    boolean help;

    /** The properties for the example's own options. A profile among them is added to the backend's. */
    protected abstract Map<String, Object> properties();

    /** Starts the application, or ends the JVM: with 0 after the help, and with 2 after saying what is wrong. */
    public final ConfigurableApplicationContext startOrExit(Class<?> application, String[] args) {
        // examples/run passes them this way, one a line, since other users can read a password in a command line.
        String passed = System.getenv().getOrDefault("KEYLOCK_EXAMPLE_ARGUMENTS", "");
        int status = 2;
        try {
            String[] settings = parse(args.length > 0 ? args : passed.lines().toArray(String[]::new));
            if (!help) {
                return start(application, settings);
            }
            CommandLine.usage(this, System.out);
            status = 0;
        } catch (ParameterException | WrongOption wrong) {
            System.err.println("examples/run: " + wrong.getMessage() + "\nSee --help.");
        } catch (RuntimeException failure) {
            System.err.println("The demo could not start: " + StartFailure.reason(failure));
        }
        System.exit(status);
        throw new AssertionError("The JVM has ended");
    }

    /** Returns the options as Spring Boot's arguments. */
    public final String[] parse(String... options) {
        new CommandLine(this)
                .setOptionsCaseInsensitive(true)
                .setCaseInsensitiveEnumValuesAllowed(true)
                .setOverwrittenOptionsAllowed(true)
                .setExpandAtFiles(false)
                .parseArgs(options);
        if (help) {
            return new String[0];
        }
        Map<String, Object> all = servers.properties();
        all.putAll(properties());
        all.merge(PROFILES, servers.profile(), (own, backend) -> backend + "," + own);
        return all.entrySet().stream()
                .map(entry -> "--" + entry.getKey() + "=" + entry.getValue())
                .toArray(String[]::new);
    }

    private ConfigurableApplicationContext start(Class<?> type, String[] settings) {
        SpringApplication application = new SpringApplication(type);
        application.addInitializers(context -> {
            ConfigurableEnvironment environment = context.getEnvironment();
            String name = StandardEnvironment.SYSTEM_ENVIRONMENT_PROPERTY_SOURCE_NAME;
            Map<String, Object> variables = servers.withoutOtherServers(environment.getSystemEnvironment());
            environment.getPropertySources().replace(name, new SystemEnvironmentPropertySource(name, variables));
        });
        return application.run(settings);
    }

    protected static int within(String option, int value, int least, int most) {
        require(
                value >= least && value <= most,
                option + " takes a whole number from " + least + " to " + most + ", but got " + value + ".");
        return value;
    }

    protected static void require(boolean condition, String refusal) {
        if (!condition) {
            throw new WrongOption(refusal);
        }
    }

    private static final class WrongOption extends IllegalArgumentException {
        private static final long serialVersionUID = 1;

        WrongOption(String message) {
            super(message);
        }
    }
}
