package io.keylock.examples.reservation;

import io.keylock.testkit.server.MySqlServer;
import java.util.List;
import org.springframework.boot.SpringApplication;
import org.springframework.context.ApplicationContext;

/** Two instances of the service on one MySQL schema, shared by the tests and closed when the JVM ends. */
public final class TwoInstances {
    private static final MySqlServer SERVER = MySqlServer.shared();
    private static final String URL = SERVER.jdbcUrl(SERVER.newSchema());
    private static final List<ApplicationContext> INSTANCES = List.of(start(), start());

    private TwoInstances() {}

    /** The bean that serves this caller. Callers alternate between the instances. */
    public static <T> T bean(int caller, Class<T> type) {
        return INSTANCES.get(caller % 2).getBean(type);
    }

    public static int port() {
        return INSTANCES.get(0).getEnvironment().getRequiredProperty("local.server.port", Integer.class);
    }

    private static ApplicationContext start() {
        return SpringApplication.run(ReservationApplication.class, ServingJvm.arguments(SERVER, URL));
    }
}
