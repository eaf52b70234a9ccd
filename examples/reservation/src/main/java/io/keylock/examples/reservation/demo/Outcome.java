package io.keylock.examples.reservation.demo;

import io.keylock.examples.reservation.domain.ReservationConflictException;
import java.sql.SQLException;
import org.springframework.core.NestedExceptionUtils;
import org.springframework.dao.DuplicateKeyException;
import org.springframework.jdbc.support.SQLExceptionSubclassTranslator;

/** The kinds of answer that a caller can get. */
enum Outcome {
    CREATED("created"),
    REPLAYED("replayed"),
    CONFLICT("conflict"),
    DUPLICATE_KEY("duplicate key"),
    OTHER_ERROR("other error");

    private final String label;

    Outcome(String label) {
        this.label = label;
    }

    static Outcome of(RuntimeException failure) {
        if (failure instanceof ReservationConflictException) {
            return CONFLICT;
        }
        // Under JPA, Spring reports every violated constraint alike. The driver's exception tells them apart.
        return NestedExceptionUtils.getMostSpecificCause(failure) instanceof SQLException cause
                        && new SQLExceptionSubclassTranslator().translate("reserve", null, cause)
                                instanceof DuplicateKeyException
                ? DUPLICATE_KEY
                : OTHER_ERROR;
    }

    String label() {
        return label;
    }
}
