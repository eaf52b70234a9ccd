package io.keylock.testkit.server;

import java.util.List;
import java.util.Map;
import org.testcontainers.DockerClientFactory;
import org.testcontainers.containers.GenericContainer;

/** A server in a local Docker container, which Testcontainers removes after the JVM has ended. */
final class Container implements Host {

    private final int port = Loopback.freePort();
    private final GenericContainer<?> container;

    Container(String image, int innerPort, Map<String, String> environment, List<String> arguments) {
        container = new GenericContainer<>(image);
        container.withEnv(environment).withExposedPorts(innerPort).setCommand(arguments.toArray(String[]::new));
        // A port of Docker's choice would change with each restart.
        container.setPortBindings(List.of(Loopback.ADDRESS + ":" + port + ":" + innerPort));
    }

    static boolean dockerRuns() {
        return DockerClientFactory.instance().isDockerAvailable();
    }

    @Override
    public int port() {
        return port;
    }

    @Override
    public void start() {
        String id = container.getContainerId();
        if (id == null) {
            container.start();
        } else {
            container.getDockerClient().startContainerCmd(id).exec();
        }
    }

    @Override
    public boolean isRunning() {
        return container.isRunning();
    }

    @Override
    public String output() {
        return container.getLogs();
    }

    @Override
    public void kill() {
        if (isRunning()) {
            container
                    .getDockerClient()
                    .killContainerCmd(container.getContainerId())
                    .exec();
        }
    }

    @Override
    public void close() {
        container.stop();
    }
}
