package io.keylock.jdbc.dialect;

import io.keylock.jdbc.dialect.Dialect.NamedLocks.Name;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The names belong to the session, so they are given back after the commit. */
final class MySqlGuardSql implements GuardSql {
    @Override
    public String place() {
        return "SELECT COALESCE(DATABASE(), ''), CONCAT(@@hostname, ':', @@port)";
    }

    @Override
    public boolean staysInPlace() {
        return false;
    }

    @Override
    public boolean fixesSnapshot() {
        return false;
    }

    @Override
    public Query pass(List<Name> names) {
        return firstFailing(names, MySqlDialect::passing);
    }

    @Override
    public List<String> beforeHolding(List<Name> names, Duration lease) {
        return lease.isZero() ? List.of() : List.of(MySqlLiveness.INSTANCE.limit(lease));
    }

    @Override
    public Query hold(List<Name> names, Duration lease) {
        return firstFailing(names, MySqlDialect::taking);
    }

    @Override
    public List<String> afterHolding(List<Name> names, Duration lease) {
        List<String> statements = new ArrayList<>(MySqlDialect.releases(names));
        if (!lease.isZero()) {
            statements.add(MySqlLiveness.INSTANCE.restore());
        }
        return statements;
    }

    @Override
    public boolean needsNoGuard(@Nullable String state, int code) {
        return code == MySqlDialect.NOT_SUPPORTED;
    }

    private static Query firstFailing(List<Name> names, Function<Name, String> test) {
        StringBuilder text = new StringBuilder("SELECT CASE");
        for (int i = 0; i < names.size(); i++) {
            text.append(" WHEN IF(").append(test.apply(names.get(i)));
            text.append(", 0, 1) THEN ").append(i + 1);
        }
        return new Query(text + " ELSE 0 END", List.of());
    }
}
