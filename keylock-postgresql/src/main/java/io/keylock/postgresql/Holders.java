package io.keylock.postgresql;

import io.keylock.jdbc.session.Answer;
import java.sql.SQLException;
import java.util.Arrays;
import java.util.stream.Collectors;

/** The other sessions that have a key's lock or its guard. */
final class Holders {
    static final String NUMBER = "((classid::bigint << 32) | objid::bigint)";

    static final String GRANTED = " FROM pg_locks l WHERE locktype = 'advisory' AND granted AND objsubid = 1"
            + " AND database = (SELECT oid FROM pg_database WHERE datname = current_database())";

    /** For a guard that was busy a moment ago. No process has that id. */
    private static final long UNKNOWN = Integer.MAX_VALUE;

    /**
     * A line for each, as the server allows no line break in a name. A group may never be empty though its members come
     * and go. In a random order it is seen to change hands, and so a waiter keeps its place in the server's queue.
     */
    private static final String ALL = "SELECT string_agg(concat(pid, ' ',"
            + " (SELECT application_name FROM pg_stat_get_activity(l.pid))), chr(10) ORDER BY random())" + GRANTED
            + " AND " + NUMBER + " = ? AND pid <> pg_backend_pid()";

    private Holders() {}

    /** A refusal. Its holder is one of them, and its application has the lines of all. */
    static Answer of(ServerSession session, AdvisoryLock lock, boolean ofGuard) throws SQLException {
        String lines = session.apart(ALL, ofGuard ? lock.guard() : lock.number());
        long pid = !lines.isEmpty() ? Long.parseLong(lines.split(" ", 2)[0]) : ofGuard ? UNKNOWN : Answer.NOBODY;
        return new Answer("0", ofGuard ? -pid : pid, lines, true, Answer.NOBODY);
    }

    static String describe(AdvisoryLock lock, Answer answer) {
        String what = answer.holder() < 0 ? "commit guard " + lock.guard() : "advisory lock " + lock.number();
        if (answer.application().isEmpty()) {
            return "a PostgreSQL session (" + what + ")";
        }
        return Arrays.stream(answer.application().split("\n", -1))
                .distinct()
                .sorted()
                .map(line -> line.split(" ", 2))
                .map(words -> "pid " + words[0] + " (" + (words[1].isEmpty() ? "" : "application '" + words[1] + "', ")
                        + what + ")")
                .collect(Collectors.joining(", ", "PostgreSQL ", ""));
    }
}
