package io.keylock.spring.web;

import jakarta.servlet.FilterChain;
import jakarta.servlet.ServletException;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import org.jspecify.annotations.Nullable;
import org.springframework.core.Ordered;
import org.springframework.web.filter.OncePerRequestFilter;
import org.springframework.web.filter.ServerHttpObservationFilter;
import org.springframework.web.servlet.HandlerExceptionResolver;
import org.springframework.web.servlet.ModelAndView;

/** The answers under Spring MVC. */
public final class ServletAnswers {
    private ServletAnswers() {}

    /**
     * Has no order, so it follows every {@code @ExceptionHandler}, and every resolver that was declared before it. An
     * advice could not: it would tie with those of the application.
     */
    public static final class Resolver implements HandlerExceptionResolver {
        @Override
        public @Nullable ModelAndView resolveException(
                HttpServletRequest request, HttpServletResponse response, @Nullable Object handler, Exception thrown) {
            return answer(request, response, thrown) ? new ModelAndView() : null;
        }
    }

    /** For what other filters throw, which no resolver sees. */
    public static final class Filter extends OncePerRequestFilter implements Ordered {
        /** Just inside Boot's observation filter. */
        @Override
        public int getOrder() {
            return HIGHEST_PRECEDENCE + 2;
        }

        @Override
        protected void doFilterInternal(HttpServletRequest request, HttpServletResponse response, FilterChain chain)
                throws ServletException, IOException {
            try {
                chain.doFilter(request, response);
            } catch (ServletException | IOException | RuntimeException thrown) {
                if (!answer(request, response, thrown)) {
                    throw thrown;
                }
            }
        }
    }

    private static boolean answer(HttpServletRequest request, HttpServletResponse response, Exception thrown) {
        Problem problem = Problem.in(thrown);
        if (problem == null || response.isCommitted()) {
            return false;
        }
        problem.log(thrown);
        ServerHttpObservationFilter.findObservationContext(request)
                .ifPresent(observation -> observation.setError(problem.failure()));
        response.resetBuffer();
        response.setStatus(problem.status());
        problem.headers(response::setHeader);
        try {
            write(problem.body(), response);
        } catch (IOException clientLeft) {
            // Nobody is left to answer, and the failure is logged.
        }
        return true;
    }

    private static void write(byte[] body, HttpServletResponse response) throws IOException {
        try {
            response.getOutputStream().write(body);
        } catch (IllegalStateException handlerTookTheWriter) {
            response.getWriter().write(new String(body, StandardCharsets.UTF_8));
        }
    }
}
