package io.keylock.jdbc.dialect;

import io.keylock.jdbc.dialect.Dialect.NamedLocks.Name;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The statements of commit guards that are passed before a transaction's first read and held only around its commit. It
 * is text alone, for a driver that is not JDBC's. None of them waits.
 */
public interface GuardSql {
    /** The most names for one query. */
    int MOST_NAMES = 1_000;

    /** A query, and the values of its parameters. It gives one row. */
    record Query(String text, List<Object> values) {}

    /** Gives two texts: the schema that a guard's name has, and what tells this server from others. */
    String place();

    /** Whether a session's place is the same for all its life. */
    boolean staysInPlace();

    /** Whether these queries fix a transaction's snapshot, as a read of a table does. */
    boolean fixesSnapshot();

    /** Takes nothing. Its first column is the position of the first busy name, from 1, or else 0. */
    Query pass(List<Name> names);

    /** To run before {@link #hold}: has the server end a session that then idles for the lease, unless that is zero. */
    List<String> beforeHolding(List<Name> names, Duration lease);

    /** Takes the names in order, as far as the first busy one, and answers as {@link #pass} does. */
    Query hold(List<Name> names, Duration lease);

    /** Undoes what the end of the transaction does not. */
    List<String> afterHolding(List<Name> names, Duration lease);

    /** Whether a failure only says that there can be no guard, or that the transaction can no longer commit. */
    boolean needsNoGuard(@Nullable String state, int code);
}
