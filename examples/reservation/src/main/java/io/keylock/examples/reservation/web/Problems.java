package io.keylock.examples.reservation.web;

import com.fasterxml.jackson.core.exc.StreamConstraintsException;
import com.fasterxml.jackson.databind.JsonMappingException;
import io.keylock.examples.reservation.domain.InvalidRequestException;
import io.keylock.examples.reservation.domain.ReservationConflictException;
import io.keylock.examples.reservation.domain.StockUnavailableException;
import java.util.stream.Collectors;
import org.springframework.boot.autoconfigure.condition.ConditionalOnWebApplication;
import org.springframework.dao.TransientDataAccessException;
import org.springframework.http.HttpHeaders;
import org.springframework.http.HttpStatus;
import org.springframework.http.HttpStatusCode;
import org.springframework.http.ProblemDetail;
import org.springframework.http.ResponseEntity;
import org.springframework.http.converter.HttpMessageNotReadableException;
import org.springframework.transaction.CannotCreateTransactionException;
import org.springframework.web.bind.annotation.ExceptionHandler;
import org.springframework.web.bind.annotation.RestControllerAdvice;
import org.springframework.web.context.request.WebRequest;
import org.springframework.web.servlet.mvc.method.annotation.ResponseEntityExceptionHandler;

/** Answers failures with problem details. KeyLock answers its own. */
@RestControllerAdvice
@ConditionalOnWebApplication
class Problems extends ResponseEntityExceptionHandler {

    @ExceptionHandler
    ProblemDetail malformed(InvalidRequestException failure) {
        return ProblemDetail.forStatusAndDetail(HttpStatus.BAD_REQUEST, failure.getMessage());
    }

    @ExceptionHandler
    ProblemDetail conflict(ReservationConflictException failure) {
        return ProblemDetail.forStatusAndDetail(HttpStatus.CONFLICT, failure.getMessage());
    }

    @ExceptionHandler
    ProblemDetail noStock(StockUnavailableException failure) {
        return ProblemDetail.forStatusAndDetail(HttpStatus.UNPROCESSABLE_ENTITY, failure.getMessage());
    }

    /** These messages name tables and servers, which are not the client's business. */
    @ExceptionHandler({TransientDataAccessException.class, CannotCreateTransactionException.class})
    ResponseEntity<ProblemDetail> busy(RuntimeException failure) {
        logger.warn("Answering 503 after " + failure.getClass().getName());
        return ResponseEntity.status(HttpStatus.SERVICE_UNAVAILABLE)
                .header(HttpHeaders.RETRY_AFTER, "1")
                .body(ProblemDetail.forStatusAndDetail(
                        HttpStatus.SERVICE_UNAVAILABLE,
                        "The request could not be served now. It is safe to send again"));
    }

    @Override
    protected ResponseEntity<Object> handleHttpMessageNotReadable(
            HttpMessageNotReadableException failure, HttpHeaders headers, HttpStatusCode status, WebRequest request) {
        return ResponseEntity.of(ProblemDetail.forStatusAndDetail(status, whyUnreadable(failure)))
                .build();
    }

    private static String whyUnreadable(HttpMessageNotReadableException failure) {
        if (failure.contains(StreamConstraintsException.class)) {
            return "The body is over " + WebConfiguration.MAX_BODY_BYTES / 1024 + " KiB, or a value in it is too large";
        }
        if (failure.getCause() instanceof JsonMappingException mapping
                && !mapping.getPath().isEmpty()) {
            return "The value at "
                    + mapping.getPath().stream()
                            .map(step -> "/" + (step.getFieldName() != null ? step.getFieldName() : step.getIndex()))
                            .collect(Collectors.joining())
                    + " is malformed, of the wrong type or out of range";
        }
        return "The body must be one JSON object, with no field twice";
    }
}
