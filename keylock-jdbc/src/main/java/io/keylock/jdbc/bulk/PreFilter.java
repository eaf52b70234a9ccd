package io.keylock.jdbc.bulk;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Says which of a row's values go into which columns, so that rows can be rejected before they are sent, by the table's own
 * NOT NULL, lengths and numeric ranges. Immutable.
 *
 * <pre>{@code
 * PreFilter<Row> filter = PreFilter.<Row>forTable("policy").column("name", Row::name).column("premium", Row::premium);
 * }</pre>
 *
 * <p>Name only columns whose value a plain INSERT sends as it is. Whatever it lets through is left to the database. On
 * PostgreSQL that is everything.
 *
 * @param <R> a row
 */
public final class PreFilter<R> {
    record Mapping<R>(String column, Function<? super R, ? extends @Nullable Object> value) {}

    private final String table;
    private final List<Mapping<R>> mappings;

    private PreFilter(String table, List<Mapping<R>> mappings) {
        this.table = table;
        this.mappings = mappings;
    }

    /** Starts one for a table of the connection's current schema, named without quotes. */
    public static <R> PreFilter<R> forTable(String table) {
        return new PreFilter<>(requireNonNull(table, "table"), List.of());
    }

    /** Returns one that also checks this column. */
    public PreFilter<R> column(String column, Function<? super R, ? extends @Nullable Object> value) {
        List<Mapping<R>> more = new ArrayList<>(mappings);
        more.add(new Mapping<>(requireNonNull(column, "column"), requireNonNull(value, "value")));
        return new PreFilter<>(table, List.copyOf(more));
    }

    String table() {
        return table;
    }

    boolean fits(Map<String, Column> columns) {
        return mappings.stream().allMatch(mapping -> columns.containsKey(mapping.column()));
    }

    /** Gives each row's violation, or null. */
    Function<R, @Nullable Violation> against(Map<String, Column> columns) {
        List<Column> checked = new ArrayList<>();
        for (Mapping<R> mapping : mappings) {
            Column column = columns.get(mapping.column());
            if (column == null) {
                throw new IllegalArgumentException("The pre-filter names the column '" + Masks.oneLine(mapping.column())
                        + "', but the table '" + Masks.oneLine(table) + "' has " + columns.keySet());
            }
            checked.add(column);
        }
        return row -> {
            for (int i = 0; i < checked.size(); i++) {
                SkipReason reason =
                        checked.get(i).refuses(mappings.get(i).value().apply(row));
                if (reason != null) {
                    return new Violation(reason, checked.get(i).name(), 0);
                }
            }
            return null;
        };
    }
}
