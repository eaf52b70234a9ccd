package io.keylock.spring;

import io.r2dbc.spi.Connection;
import io.r2dbc.spi.ConnectionFactory;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicReference;
import org.aopalliance.intercept.MethodInterceptor;
import org.reactivestreams.Publisher;
import org.springframework.aop.framework.ProxyFactory;
import org.springframework.r2dbc.connection.DelegatingConnectionFactory;
import reactor.core.publisher.Mono;

/** Holds a commit or rollback back just before the driver sends it, as a pause of the JVM would. */
final class GatedConnections {
    private final AtomicReference<CompletableFuture<Boolean>> next = new AtomicReference<>();
    private final CompletableFuture<Boolean> opened = new CompletableFuture<>();

    /** The result completes when one has arrived. */
    CompletableFuture<Boolean> holdNext() {
        CompletableFuture<Boolean> arrived = new CompletableFuture<>();
        next.set(arrived);
        return arrived;
    }

    void open() {
        opened.complete(true);
    }

    ConnectionFactory around(ConnectionFactory driver) {
        return new DelegatingConnectionFactory(driver) {
            @Override
            public Mono<? extends Connection> create() {
                return super.create().map(GatedConnections.this::gated);
            }
        };
    }

    private Connection gated(Connection real) {
        ProxyFactory proxy = new ProxyFactory(new Class<?>[] {Connection.class});
        proxy.setTarget(real);
        proxy.addAdvice((MethodInterceptor) call -> switch (call.getMethod().getName()) {
            case "commitTransaction", "rollbackTransaction" -> gate().then(Mono.from((Publisher<?>) call.proceed()));
            default -> call.proceed();
        });
        return (Connection) proxy.getProxy();
    }

    private Mono<Boolean> gate() {
        return Mono.defer(() -> {
            CompletableFuture<Boolean> arrived = next.getAndSet(null);
            return arrived != null && arrived.complete(true) ? Mono.fromFuture(opened, true) : Mono.empty();
        });
    }
}
