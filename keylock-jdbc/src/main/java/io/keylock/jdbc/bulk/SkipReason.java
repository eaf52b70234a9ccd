package io.keylock.jdbc.bulk;

/** What was wrong with a row. A metric's {@code reason} tag is the name in lower case. */
public enum SkipReason {
    /** Null in a NOT NULL column. */
    NULL,
    /** Text or bytes that do not fit their column. */
    TOO_LONG,
    /** A number that does not fit its column. */
    OUT_OF_RANGE,
    /** A value that is not of the column's type or character set, such as a date that does not exist. */
    WRONG_VALUE,
    /** A primary or unique key that another row has. */
    DUPLICATE,
    /** A reference to a row that does not exist. */
    FOREIGN_KEY,
    /** A failed CHECK constraint. */
    CHECK
}
