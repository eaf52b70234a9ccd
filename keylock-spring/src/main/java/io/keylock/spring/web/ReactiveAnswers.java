package io.keylock.spring.web;

import org.springframework.core.Ordered;
import org.springframework.http.HttpStatusCode;
import org.springframework.http.server.reactive.ServerHttpResponse;
import org.springframework.web.server.ServerWebExchange;
import org.springframework.web.server.WebExceptionHandler;
import reactor.core.publisher.Mono;

/** The answers under WebFlux. It sees only what no {@code @ExceptionHandler} and no filter has handled. WebFlux itself tells the observation. */
public final class ReactiveAnswers implements WebExceptionHandler, Ordered {
    private final int order;

    public ReactiveAnswers(int order) {
        this.order = order;
    }

    @Override
    public int getOrder() {
        return order;
    }

    @Override
    public Mono<Void> handle(ServerWebExchange exchange, Throwable thrown) {
        Problem problem = Problem.in(thrown);
        ServerHttpResponse response = exchange.getResponse();
        if (problem == null || response.isCommitted()) {
            return Mono.error(thrown);
        }
        problem.log(thrown);
        response.setStatusCode(HttpStatusCode.valueOf(problem.status()));
        problem.headers(response.getHeaders()::set);
        return response.writeWith(Mono.just(response.bufferFactory().wrap(problem.body())));
    }
}
