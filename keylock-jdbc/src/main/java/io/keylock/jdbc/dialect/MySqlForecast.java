package io.keylock.jdbc.dialect;

import static java.util.Collections.nCopies;
import static java.util.Comparator.comparingInt;
import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toSet;

import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Asks MySQL which rows a unique key or a CHECK would refuse, for a small part of what inserting and undoing them costs.
 * It uses plain JDBC, since JdbcTemplate logs parameters and warnings, which hold values.
 *
 * <p>A callback may hash or encrypt what a record holds, which must then not reach the server. So a key's values are sent only once the
 * server has quoted those of one row, and a CHECK's only if they are numbers or dates for columns of such types.
 */
final class MySqlForecast {
    /** Keeps a query within the range optimizer's memory. */
    private static final int ROWS_A_QUERY = 1_000;

    private static final String TABLE_OF_CHECK = """
            SELECT table_name FROM information_schema.table_constraints
            WHERE constraint_schema = DATABASE() AND constraint_type = 'CHECK' AND constraint_name = ?""";

    private static final Pattern ENTRY = Pattern.compile("(?s)Duplicate entry '(.*)' for key '");
    private static final Pattern NUMBER_OR_DATE =
            Pattern.compile("\\w*int|decimal|float|double|date|datetime|timestamp");
    private static final Pattern COLUMN = Pattern.compile("(?m)^  (`[^`\n]+`) (\\w+)");

    private final Connection connection;
    private final Function<List<String>, Map<Integer, List<Object>>> valuesIn;
    private final BitSet refused = new BitSet();

    private MySqlForecast(Connection connection, Function<List<String>, Map<Integer, List<Object>>> valuesIn) {
        this.connection = connection;
        this.valuesIn = valuesIn;
    }

    /** See {@link Inserts#forecast}. MySQL names a key as {@code table.key}. MariaDB neither does, nor has VALUES ROW. */
    static BitSet of(
            Connection connection,
            String constraint,
            List<SQLException> refusals,
            Function<List<String>, Map<Integer, List<Object>>> valuesIn)
            throws SQLException {
        MySqlForecast forecast = new MySqlForecast(connection, valuesIn);
        int dot = constraint.indexOf('.');
        try {
            if (dot > 0) {
                forecast.findDuplicates(constraint.substring(0, dot), constraint.substring(dot + 1), refusals);
            } else if (!connection.getMetaData().getDatabaseProductVersion().contains("MariaDB")) {
                forecast.findBreaches(constraint);
            }
        } catch (SQLException failure) {
            // A missing privilege or an odd value costs only the forecast. A deadlock or a lost connection ends the
            // call.
            if (String.valueOf(failure.getSQLState()).matches("(?:40|08|70)...")) {
                throw failure;
            }
        }
        return forecast.refused;
    }

    private void findDuplicates(String table, String key, List<SQLException> refusals) throws SQLException {
        String definition = definitionOf(table);
        String head = key.equals("PRIMARY") ? "PRIMARY KEY" : "UNIQUE KEY `" + Pattern.quote(key) + "`";
        // Whole columns of a visible index: any other key could cost a scan of the table.
        Matcher index = Pattern.compile("(?m)^  " + head + " \\((`[^`\n]+`(?:,`[^`\n]+`)*)\\)(?: USING BTREE)?,?$")
                .matcher(definition);
        if (!index.find()) {
            return;
        }
        List<MatchResult> columns = columnsIn(index.group(1), definition);
        Map<List<String>, Integer> firstWith = new HashMap<>();
        List<List<Object>> keys = new ArrayList<>();
        valuesOf(columns).forEach((row, values) -> {
            List<String> text = new ArrayList<>(values.size());
            for (int i = 0; i < values.size(); i++) {
                if (!canUseAnIndex(columns.get(i).group(2), values.get(i))) {
                    return;
                }
                text.add(comparable(values.get(i)));
            }
            if (firstWith.putIfAbsent(text, row) == null) {
                keys.add(values);
            } else {
                refused.set(row);
            }
        });
        Set<String> quoted = refusals.stream()
                .flatMap(refusal ->
                        ENTRY.matcher(String.valueOf(refusal.getMessage())).results())
                .map(entry -> comparable(entry.group(1)))
                .collect(toSet());
        if (firstWith.keySet().stream().noneMatch(text -> quoted.contains(String.join("-", text)))) {
            refused.clear();
            return;
        }
        String names = namesOf(columns);
        String select = "SELECT " + names + " FROM `" + table + "` WHERE (" + names + ") IN (";
        for (List<String> stored : query(select, "", keys, ")")) {
            Integer row = firstWith.get(stored);
            if (row != null) {
                refused.set(row);
            }
        }
    }

    private static boolean canUseAnIndex(String type, Object value) {
        return switch (type) {
            case "tinyint", "smallint", "mediumint", "int", "bigint", "decimal" -> value instanceof Number;
            case "char", "varchar" -> value instanceof String;
            case "date" -> value instanceof LocalDate;
            default -> false;
        };
    }

    private void findBreaches(String check) throws SQLException {
        String definition;
        try (PreparedStatement statement = connection.prepareStatement(TABLE_OF_CHECK)) {
            statement.setString(1, check);
            try (ResultSet table = statement.executeQuery()) {
                definition = table.next() ? definitionOf(table.getString(1)) : "";
            }
        }
        Matcher condition = Pattern.compile("(?m)^  CONSTRAINT `" + Pattern.quote(check) + "` CHECK (\\(.*\\)),?$")
                .matcher(definition);
        if (!condition.find()) {
            return;
        }
        List<MatchResult> columns = columnsIn(condition.group(1), definition);
        if (!columns.stream()
                .allMatch(column -> NUMBER_OR_DATE.matcher(column.group(2)).matches())) {
            return;
        }
        List<List<Object>> numbered = new ArrayList<>();
        valuesOf(columns).forEach((row, values) -> {
            if (values.stream().anyMatch(String.class::isInstance)) {
                return;
            }
            List<Object> withNumber = new ArrayList<>(values);
            withNumber.add(row);
            numbered.add(withNumber);
        });
        String where = ") candidate (" + namesOf(columns) + ", keylock_row) WHERE NOT " + condition.group(1);
        for (List<String> row : query("SELECT keylock_row FROM (VALUES ", "ROW", numbered, where)) {
            refused.set(Integer.parseInt(row.get(0)));
        }
    }

    static String showCreateTable(String table) {
        return "SHOW CREATE TABLE `" + table.replace("`", "``") + "`";
    }

    private String definitionOf(String table) throws SQLException {
        try (Statement statement = Dialect.plainStatement(connection);
                ResultSet definition = statement.executeQuery(showCreateTable(table))) {
            return definition.next() ? definition.getString(2) : "";
        }
    }

    /** In the order in which they are named. Each has the quoted name and the type as its groups. */
    private static List<MatchResult> columnsIn(String sql, String definition) {
        return COLUMN.matcher(definition)
                .results()
                .filter(column -> sql.contains(column.group(1)))
                .sorted(comparingInt(column -> sql.indexOf(column.group(1))))
                .toList();
    }

    private static String namesOf(List<MatchResult> columns) {
        return columns.stream().map(column -> column.group(1)).collect(joining(", "));
    }

    private Map<Integer, List<Object>> valuesOf(List<MatchResult> columns) {
        return columns.isEmpty()
                ? Map.of()
                : valuesIn.apply(columns.stream()
                        .map(column -> column.group(1).replace("`", ""))
                        .toList());
    }

    /** Sends the tuples between the two texts, each behind the keyword. */
    private List<List<String>> query(String before, String keyword, List<List<Object>> tuples, String after)
            throws SQLException {
        List<List<String>> found = new ArrayList<>();
        for (int from = 0; from < tuples.size(); from += ROWS_A_QUERY) {
            List<List<Object>> some = tuples.subList(from, Math.min(from + ROWS_A_QUERY, tuples.size()));
            String tuple = keyword + "(" + String.join(",", nCopies(some.get(0).size(), "?")) + ")";
            try (PreparedStatement statement =
                    connection.prepareStatement(before + String.join(",", nCopies(some.size(), tuple)) + after)) {
                int parameter = 1;
                for (List<Object> values : some) {
                    for (Object value : values) {
                        statement.setObject(parameter++, value);
                    }
                }
                read(statement, found);
            }
        }
        return found;
    }

    private static void read(PreparedStatement query, List<List<String>> into) throws SQLException {
        try (ResultSet rows = query.executeQuery()) {
            int width = rows.getMetaData().getColumnCount();
            while (rows.next()) {
                List<String> row = new ArrayList<>(width);
                for (int column = 1; column <= width; column++) {
                    row.add(comparable(rows.getString(column)));
                }
                into.add(row);
            }
        }
    }

    /** Near enough to the default collations. */
    private static String comparable(@Nullable Object value) {
        return String.valueOf(value).toLowerCase(Locale.ROOT);
    }
}
