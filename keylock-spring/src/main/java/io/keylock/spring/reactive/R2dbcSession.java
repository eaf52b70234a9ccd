package io.keylock.spring.reactive;

import static java.util.Objects.requireNonNull;

import io.keylock.jdbc.dialect.Dialects;
import io.keylock.jdbc.dialect.GuardSql;
import io.keylock.jdbc.dialect.GuardSql.Query;
import io.r2dbc.spi.Connection;
import io.r2dbc.spi.R2dbcException;
import io.r2dbc.spi.Result;
import io.r2dbc.spi.Row;
import io.r2dbc.spi.Statement;
import io.r2dbc.spi.Wrapped;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.WeakHashMap;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/** Sends the statements of guards on one transaction's connection. */
@SuppressWarnings("ReferenceEquality")
final class R2dbcSession {
    /** Where a session's guards are. */
    record Place(String schema, String server) {}

    private static final Map<Connection, Place> FIXED_PLACES = Collections.synchronizedMap(new WeakHashMap<>());

    final GuardSql sql;

    private final Connection connection;
    private final Connection ofDriver;
    private volatile @Nullable Place place;

    private R2dbcSession(Connection connection, Connection ofDriver, GuardSql sql) {
        this.connection = connection;
        this.ofDriver = ofDriver;
        this.sql = sql;
        this.place = FIXED_PLACES.get(ofDriver);
    }

    /** Null for a database that has no guards. */
    static @Nullable R2dbcSession of(Connection connection) {
        // A wrapper need not unwrap, but it passes the driver's metadata on.
        GuardSql sql = Dialects.guardSqlOf(connection.getMetadata().getClass());
        Connection inner = connection;
        while (inner instanceof Wrapped<?> wrapper && wrapper.unwrap() instanceof Connection next && next != inner) {
            inner = next;
        }
        return sql == null ? null : new R2dbcSession(connection, inner, sql);
    }

    Mono<Place> place() {
        return Mono.defer(() -> Mono.justOrEmpty(place)).switchIfEmpty(row(new Query(sql.place(), List.of()), row -> {
            Place found = new Place(requireNonNull(row.get(0, String.class)), requireNonNull(row.get(1, String.class)));
            place = found;
            if (sql.staysInPlace()) {
                FIXED_PLACES.put(ofDriver, found);
            }
            return found;
        }));
    }

    Mono<String> text(String query) {
        return row(new Query(query, List.of()), row -> requireNonNull(row.get(0, String.class)));
    }

    Mono<Integer> number(Query query) {
        return row(query, row -> ((Number) requireNonNull(row.get(0))).intValue());
    }

    Mono<Void> run(List<String> statements) {
        return Flux.fromIterable(statements)
                .concatMap(text -> execute(new Query(text, List.of()))
                        .concatMap(Result::getRowsUpdated)
                        .onErrorComplete(this::needsNoGuard))
                .then();
    }

    /** A pooled session that may still have a guard must not be used again. This never fails. */
    Mono<Void> runOrClose(List<String> statements) {
        return run(statements)
                .onErrorResume(unknown -> Mono.from(ofDriver.close()))
                .onErrorComplete();
    }

    boolean needsNoGuard(Throwable failure) {
        return failure instanceof R2dbcException known && sql.needsNoGuard(known.getSqlState(), known.getErrorCode());
    }

    private <T> Mono<T> row(Query query, Function<Row, T> reader) {
        return execute(query)
                .concatMap(result -> result.map((row, metadata) -> reader.apply(row)))
                .single();
    }

    private Flux<Result> execute(Query query) {
        return Flux.defer(() -> {
            Statement statement = connection.createStatement(query.text()).fetchSize(0);
            for (int i = 0; i < query.values().size(); i++) {
                statement.bind(i, query.values().get(i));
            }
            return Flux.from(statement.execute());
        });
    }
}
