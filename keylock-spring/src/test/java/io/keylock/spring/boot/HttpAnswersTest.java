package io.keylock.spring.boot;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.keylock.KeyLockDeadlockException;
import io.keylock.KeyLockLostException;
import io.keylock.KeyLockTimeoutException;
import io.keylock.KeyLockUnavailableException;
import io.keylock.jdbc.idempotent.IdempotencyConflictException;
import io.keylock.jdbc.idempotent.InvalidIdempotencyKeyException;
import io.micrometer.observation.Observation;
import io.micrometer.observation.ObservationHandler;
import io.micrometer.observation.ObservationRegistry;
import jakarta.servlet.Filter;
import jakarta.servlet.http.HttpServletRequest;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletionException;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.springframework.boot.autoconfigure.AutoConfigurations;
import org.springframework.boot.autoconfigure.web.reactive.WebFluxAutoConfiguration;
import org.springframework.boot.autoconfigure.web.reactive.error.ErrorWebFluxAutoConfiguration;
import org.springframework.boot.autoconfigure.web.servlet.WebMvcAutoConfiguration;
import org.springframework.boot.test.context.runner.ReactiveWebApplicationContextRunner;
import org.springframework.boot.test.context.runner.WebApplicationContextRunner;
import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;
import org.springframework.boot.web.reactive.error.ErrorWebExceptionHandler;
import org.springframework.context.annotation.Bean;
import org.springframework.http.HttpStatus;
import org.springframework.http.ResponseEntity;
import org.springframework.test.web.reactive.server.WebTestClient;
import org.springframework.test.web.servlet.client.MockMvcWebTestClient;
import org.springframework.web.bind.annotation.ExceptionHandler;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.bind.annotation.RestControllerAdvice;
import org.springframework.web.filter.ServerHttpObservationFilter;
import org.springframework.web.server.ResponseStatusException;
import org.springframework.web.servlet.HandlerExceptionResolver;
import org.springframework.web.servlet.ModelAndView;
import org.springframework.web.servlet.function.RouterFunction;
import org.springframework.web.servlet.function.RouterFunctions;
import org.springframework.web.servlet.function.ServerResponse;
import reactor.core.publisher.Mono;

@ExtendWith(OutputCaptureExtension.class)
class HttpAnswersTest {
    private static final String SECRET = "secret";

    private final WebApplicationContextRunner mvc = new WebApplicationContextRunner()
            .withConfiguration(AutoConfigurations.of(KeyLockAutoConfiguration.class, WebMvcAutoConfiguration.class))
            .withPropertyValues("keylock.backend=memory")
            .withUserConfiguration(Failing.class, Routes.class);
    private final ReactiveWebApplicationContextRunner flux = new ReactiveWebApplicationContextRunner()
            .withConfiguration(AutoConfigurations.of(
                    KeyLockAutoConfiguration.class,
                    WebFluxAutoConfiguration.class,
                    ErrorWebFluxAutoConfiguration.class))
            .withPropertyValues("keylock.backend=memory", "server.error.include-message=always")
            .withUserConfiguration(Failing.class, ReactiveRoutes.class);

    private static RuntimeException failure(String kind) {
        return switch (kind) {
            case "busy" -> new KeyLockTimeoutException(SECRET + " is busy");
            case "wrapped" -> new CompletionException(new IllegalStateException(failure("busy")));
            case "cycle" -> new KeyLockDeadlockException(SECRET);
            case "down" -> new KeyLockUnavailableException(SECRET + " is down");
            case "lost" -> new KeyLockLostException(SECRET);
            case "reused" -> new IdempotencyConflictException(SECRET);
            case "blank" -> new InvalidIdempotencyKeyException(SECRET);
            case "own" -> new ResponseStatusException(HttpStatus.GONE, "gone", failure("busy"));
            default -> new IllegalStateException(kind);
        };
    }

    @RestController
    static class Failing {
        @GetMapping("/controller/{kind}/secret")
        String fail(@PathVariable String kind) {
            throw failure(kind);
        }
    }

    static class Routes {
        @Bean
        RouterFunction<ServerResponse> routes() {
            return RouterFunctions.route()
                    .GET("/route/{kind}/secret", request -> {
                        throw failure(request.pathVariable("kind"));
                    })
                    .build();
        }
    }

    static class ReactiveRoutes {
        @Bean
        org.springframework.web.reactive.function.server.RouterFunction<?> routes() {
            return org.springframework.web.reactive.function.server.RouterFunctions.route()
                    .GET("/route/{kind}/secret", request -> Mono.error(failure(request.pathVariable("kind"))))
                    .build();
        }
    }

    @RestControllerAdvice
    static class CatchAll {
        @ExceptionHandler(Exception.class)
        ResponseEntity<String> any() {
            return ResponseEntity.status(HttpStatus.GONE).body("mine");
        }
    }

    @Test
    void answersUnderMvc(CapturedOutput log) {
        onMvc(mvc, client -> {
            assertAnswers(client, "controller");
            assertAnswers(client, "route");
            assertProblem(client, "/filter/busy/secret", 409, "1");
            assertThatThrownBy(() -> get(client, "/controller/other/secret")).hasRootCauseMessage("other");
        });
        assertThat(log).contains("secret is busy", "secret is down");
    }

    @Test
    void answersUnderWebFlux(CapturedOutput log) {
        onFlux(flux, client -> {
            assertAnswers(client, "controller");
            assertAnswers(client, "route");
        });
        assertThat(log).contains("secret is busy", "secret is down");
    }

    @Test
    void theRequestsObservationHasTheFailure() throws Exception {
        BlockingQueue<Optional<Throwable>> errors = new LinkedBlockingQueue<>();
        ObservationRegistry registry = ObservationRegistry.create();
        registry.observationConfig().observationHandler(new ObservationHandler<>() {
            @Override
            public boolean supportsContext(Observation.Context context) {
                return true;
            }

            @Override
            public void onStop(Observation.Context context) {
                errors.add(Optional.ofNullable(context.getError()));
            }
        });

        mvc.run(context -> get(
                MockMvcWebTestClient.bindToApplicationContext(context)
                        .filters(new ServerHttpObservationFilter(registry))
                        .build(),
                "/controller/wrapped/secret"));
        onFlux(
                flux.withBean(ObservationRegistry.class, () -> registry),
                client -> assertProblem(client, "/controller/busy/secret", 409, "1"));

        assertThat(errors.poll(30, TimeUnit.SECONDS)).containsInstanceOf(KeyLockTimeoutException.class);
        assertThat(errors.poll(30, TimeUnit.SECONDS)).containsInstanceOf(KeyLockTimeoutException.class);
    }

    @Test
    void theApplicationsHandlersComeFirst() {
        Consumer<WebTestClient> isMine =
                client -> get(client, "/controller/busy/secret").expectStatus().isEqualTo(410);
        HandlerExceptionResolver resolver = (request, response, handler, thrown) -> {
            response.setStatus(410);
            return new ModelAndView();
        };
        ErrorWebExceptionHandler handler = (exchange, thrown) -> {
            exchange.getResponse().setStatusCode(HttpStatus.GONE);
            return exchange.getResponse().setComplete();
        };

        onMvc(mvc.withUserConfiguration(CatchAll.class), isMine);
        onMvc(mvc.withBean("mine", HandlerExceptionResolver.class, () -> resolver), isMine);
        onFlux(flux.withUserConfiguration(CatchAll.class), isMine);
        onFlux(flux.withBean("errorWebExceptionHandler", ErrorWebExceptionHandler.class, () -> handler), isMine);
    }

    private static void assertAnswers(WebTestClient client, String endpoint) {
        for (String busy : List.of("busy", "wrapped", "cycle")) {
            assertProblem(client, "/" + endpoint + "/" + busy + "/secret", 409, "1");
        }
        assertProblem(client, "/" + endpoint + "/down/secret", 503, "1");
        assertProblem(client, "/" + endpoint + "/lost/secret", 503);
        assertProblem(client, "/" + endpoint + "/reused/secret", 422);
        assertProblem(client, "/" + endpoint + "/blank/secret", 400);
        get(client, "/" + endpoint + "/own/secret").expectStatus().isEqualTo(410);
    }

    private static void assertProblem(WebTestClient client, String path, int status, String... retryAfter) {
        var answer = get(client, path).expectBody(String.class).returnResult();
        assertThat(answer.getStatus().value()).as(path).isEqualTo(status);
        assertThat(answer.getResponseHeaders().getFirst("Content-Type")).isEqualTo("application/problem+json");
        assertThat(answer.getResponseHeaders().getOrEmpty("Retry-After")).containsExactly(retryAfter);
        assertThat(answer.getResponseBody()).contains("\"status\":" + status).doesNotContain(SECRET);
    }

    private static WebTestClient.ResponseSpec get(WebTestClient client, String path) {
        return client.get().uri(path).exchange();
    }

    private static void onMvc(WebApplicationContextRunner runner, Consumer<WebTestClient> test) {
        Filter failing = (request, response, chain) -> {
            if (((HttpServletRequest) request).getRequestURI().startsWith("/filter")) {
                throw failure("busy");
            }
            chain.doFilter(request, response);
        };
        runner.run(context -> test.accept(MockMvcWebTestClient.bindToApplicationContext(context)
                .filters(context.getBean("keyLockExceptionFilter", Filter.class), failing)
                .build()));
    }

    private static void onFlux(ReactiveWebApplicationContextRunner runner, Consumer<WebTestClient> test) {
        runner.run(context ->
                test.accept(WebTestClient.bindToApplicationContext(context).build()));
    }
}
