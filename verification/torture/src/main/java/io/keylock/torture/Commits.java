package io.keylock.torture;

import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Recognises a {@code COMMIT} among the requests of one connection, to MySQL or PostgreSQL. */
final class Commits implements Predicate<String> {
    private static final Pattern MYSQL = Pattern.compile("(?is).{4}\\x03(\\x00\\x01)?commit");
    private static final Pattern POSTGRESQL = Pattern.compile("(S_\\d+\\x00)?COMMIT\\x00");

    /** PostgreSQL's driver sends the text once, and from then on this name. */
    private @Nullable String prepared;

    @Override
    public boolean test(String request) {
        Matcher text = POSTGRESQL.matcher(request);
        if (request.contains("COMMIT") && text.find()) {
            prepared = text.group(1);
            return true;
        }
        return prepared != null
                ? request.contains(prepared)
                : MYSQL.matcher(request).matches();
    }
}
