package io.keylock.spring.web;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.keylock.KeyLockDeadlockException;
import io.keylock.KeyLockException;
import io.keylock.KeyLockLostException;
import io.keylock.KeyLockTimeoutException;
import io.keylock.jdbc.idempotent.IdempotencyConflictException;
import io.keylock.jdbc.idempotent.InvalidIdempotencyKeyException;
import java.util.function.BiConsumer;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;
import org.springframework.core.annotation.AnnotatedElementUtils;
import org.springframework.http.HttpHeaders;
import org.springframework.http.MediaType;
import org.springframework.web.ErrorResponse;
import org.springframework.web.bind.annotation.ResponseStatus;

/**
 * A failure and its answer, as problem details (RFC 9457). The body is fixed text and bypasses Spring's
 * {@code ProblemDetail}, to which Spring adds the request's path as {@code instance}. A path often holds the key.
 */
record Problem(Kind kind, Throwable failure) {
    private static final Log LOG = LogFactory.getLog("io.keylock.spring.web");

    /** Causes may form a ring. */
    private static final int MOST_CAUSES = 32;

    enum Kind {
        BAD_KEY(400, "Bad Request", false, "The idempotency key is missing, blank or too long."),
        BUSY(409, "Conflict", true, "Another request for the same thing is in progress. Try again shortly."),
        REUSED_KEY(422, "Unprocessable Content", false, "The idempotency key was used for a different request."),
        OWN_WAY(500, "Internal Server Error", false, "The request could not be completed."),
        UNAVAILABLE(503, "Service Unavailable", true, "The request cannot be served now. Try again shortly."),
        LOST(503, "Service Unavailable", false, "The request was cut short, and may have taken effect in part.");

        private final int status;
        private final String title;
        private final boolean invitesRetry;
        private final String detail;

        Kind(int status, String title, boolean invitesRetry, String detail) {
            this.status = status;
            this.title = title;
            this.invitesRetry = invitesRetry;
            this.detail = detail;
        }
    }

    /** Null if no cause is KeyLock's, or the application has wrapped it in an answer of its own. */
    static @Nullable Problem in(Throwable thrown) {
        Throwable cause = thrown;
        for (int depth = 0; cause != null && depth < MOST_CAUSES && !namesItsAnswer(cause); depth++) {
            Kind kind = kindOf(cause);
            if (kind != null) {
                return new Problem(kind, cause);
            }
            cause = cause.getCause();
        }
        return null;
    }

    private static boolean namesItsAnswer(Throwable failure) {
        return failure instanceof ErrorResponse
                || AnnotatedElementUtils.hasAnnotation(failure.getClass(), ResponseStatus.class);
    }

    private static @Nullable Kind kindOf(Throwable failure) {
        if (failure instanceof KeyLockTimeoutException) {
            return Kind.BUSY;
        }
        if (failure instanceof KeyLockDeadlockException deadlock) {
            return deadlock.isCycle() ? Kind.BUSY : Kind.OWN_WAY;
        }
        if (failure instanceof KeyLockException) {
            return failure instanceof KeyLockLostException ? Kind.LOST : Kind.UNAVAILABLE;
        }
        if (failure instanceof IdempotencyConflictException) {
            return Kind.REUSED_KEY;
        }
        return failure instanceof InvalidIdempotencyKeyException ? Kind.BAD_KEY : null;
    }

    int status() {
        return kind.status;
    }

    void headers(BiConsumer<String, String> set) {
        set.accept(HttpHeaders.CONTENT_TYPE, MediaType.APPLICATION_PROBLEM_JSON_VALUE);
        set.accept(HttpHeaders.CONTENT_LENGTH, Integer.toString(body().length));
        set.accept(HttpHeaders.CACHE_CONTROL, "no-store");
        if (kind.invitesRetry) {
            set.accept(HttpHeaders.RETRY_AFTER, "1");
        }
    }

    byte[] body() {
        return ("{\"type\":\"about:blank\",\"title\":\"" + kind.title + "\",\"status\":" + kind.status
                        + ",\"detail\":\"" + kind.detail + "\"}")
                .getBytes(UTF_8);
    }

    /** The server no longer sees the exception, so nobody else logs it. */
    void log(Throwable thrown) {
        String line = "Answered " + kind.status + " after " + failure;
        if (kind.status >= 500) {
            LOG.error(line, thrown);
        } else if (kind == Kind.BUSY) {
            LOG.warn(line);
        } else {
            LOG.info(line);
        }
    }
}
