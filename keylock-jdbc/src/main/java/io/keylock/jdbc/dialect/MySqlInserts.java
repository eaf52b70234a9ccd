package io.keylock.jdbc.dialect;

import static java.util.Objects.requireNonNull;

import java.sql.Connection;
import java.sql.SQLException;
import java.util.BitSet;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.datasource.SingleConnectionDataSource;

/** MySQL and MariaDB, with InnoDB. */
final class MySqlInserts extends Inserts {
    private static final Pattern ROW = Pattern.compile(" at row (\\d{1,9})\\z");

    /** MariaDB's driver begins its messages so. */
    private static final String START = "\\A(?:\\(conn=\\d+\\) )?(?:Data truncation: )?";

    /** Messages quote values, which may look like anything. So each name is tied to an end that no value reaches. */
    private static final List<Pattern> SUBJECTS = List.of(
            Pattern.compile(" for column (?:'|`[^`]*`\\.`[^`]*`\\.`)" + NAME + "['`](?: at row \\d+\\.?|\\.)\\z"),
            Pattern.compile(START + "Duplicate entry '.*' for key '" + NAME + "'\\z", Pattern.DOTALL),
            Pattern.compile(START + "(?:Column '|Check constraint '|CONSTRAINT `)" + NAME + "['`]"),
            Pattern.compile(START + "Cannot add or update a child row: [^,]*, CONSTRAINT `" + NAME + "`"));

    /** A duplicate's leading number, its table (from MySQL 8.0.19) and its index, in any of the server's languages. */
    private static final Pattern DUPLICATE_NUMBER =
            Pattern.compile("\\A[^']*'(\\d+)(?:-.*)?'[^']*'(?:([^']+)\\.)?([^'.]+)'[^']*\\z", Pattern.DOTALL);

    /** Each integer type by its greatest value. Unsigned BIGINT runs out with an error of its own. */
    private static final Map<String, String> TYPE_ENDING_AT = Map.of(
            "127", "tinyint",
            "255", "tinyint unsigned",
            "32767", "smallint",
            "65535", "smallint unsigned",
            "8388607", "mediumint",
            "16777215", "mediumint unsigned",
            "2147483647", "int",
            "4294967295", "int unsigned",
            "9223372036854775807", "bigint");

    private static final String AUTO_INCREMENT_TYPES = """
            SELECT CONCAT(c.data_type, IF(c.column_type LIKE '%%unsigned%%', ' unsigned', ''))
            FROM information_schema.columns c JOIN information_schema.statistics s USING (table_schema, table_name, column_name)
            WHERE c.extra LIKE '%%auto_increment%%' AND s.seq_in_index = 1 AND s.index_name = ? AND %s""";

    /** Without a strict mode MySQL mends values, and a trigger may. */
    private static final String COLUMNS = """
            SELECT column_name, data_type, column_type, character_maximum_length, numeric_precision, numeric_scale,
              is_nullable = 'NO' AND data_type <> 'timestamp' AND extra NOT LIKE '%auto_increment%' AS refuses_null,
              column_type LIKE '%unsigned%' AS is_unsigned, character_set_name LIKE 'utf8%' AS is_utf8,
              COALESCE(generation_expression, '') = '' AND @@session.sql_mode LIKE '%STRICT%'
                AND EXISTS (SELECT 1 FROM information_schema.tables
                  WHERE table_schema = DATABASE() AND table_name = ? AND engine = 'InnoDB')
                AND NOT EXISTS (SELECT 1 FROM information_schema.triggers
                  WHERE event_object_schema = DATABASE() AND event_object_table = ?
                    AND event_manipulation = 'INSERT' AND action_timing = 'BEFORE') AS is_checked
            FROM information_schema.columns WHERE table_schema = DATABASE() AND table_name = ?""";

    private final Dialect dialect;
    private final JdbcTemplate jdbc;

    MySqlInserts(Dialect dialect, Connection connection) {
        super(connection);
        this.dialect = dialect;
        jdbc = new JdbcTemplate(new SingleConnectionDataSource(connection, true));
    }

    /**
     * Above READ COMMITTED, InnoDB turns each inserted row that it undoes into a gap lock that lasts until the commit, even
     * within one failed statement. But back at a savepoint set before any table was used, it frees every lock.
     */
    @Override
    public Undo harmlessUndo() throws SQLException {
        dialect.renewState(connection);
        boolean usedATable = dialect.hasUsedATable(connection);
        if (dialect.isolation(connection) <= Connection.TRANSACTION_READ_COMMITTED) {
            return Undo.ANY;
        }
        return usedATable ? Undo.NONE : Undo.WHOLE_CALL;
    }

    @Override
    public long writes() {
        return jdbc
                .query(
                        "SHOW SESSION STATUS WHERE variable_name IN ('Handler_write', 'Handler_update')",
                        (row, number) -> row.getLong(2))
                .stream()
                .mapToLong(Long::longValue)
                .sum();
    }

    @Override
    public BitSet forecast(
            String constraint,
            List<SQLException> refusals,
            Function<List<String>, Map<Integer, List<Object>>> valuesIn) {
        return requireNonNull(
                jdbc.execute((Connection same) -> MySqlForecast.of(same, constraint, refusals, valuesIn)));
    }

    @Override
    public @Nullable String stateOf(SQLException failure) {
        return switch (failure.getErrorCode()) {
            case 1048, 1138, 1263, 3673 -> NULL;
            case 1406, 3150, 3151, 3905, 3906, 3907 -> TOO_LONG;
            case 1264, 1441, 1526, 1591, 1690, 3155, 3616, 3617, 3669, 3752, 3904 -> OUT_OF_RANGE;
            case 1265, 1300, 1366, 1411, 1416, 3643, 3751, 3854, 3988 -> WRONG_VALUE;
            case 1022, 1062, 1169, 1586, 1859 -> isOutOfIds(failure) ? null : DUPLICATE;
            case 1216, 1217, 1451, 1452 -> FOREIGN_KEY;
            case 1369, 3819 -> CHECK;
            // In the data's classes, but no row's fault: MariaDB's exhausted AUTO_INCREMENT, an ambiguous column, and a
            // function's argument of the wrong type or with wrong options.
            case 167, 1052, 3144, 3145, 3146, 3147, 3558, 3559, 3560, 3561, 3562, 3563, 3564 -> null;
            // Connector/J gives all of class 22 this state.
            default -> "22001".equals(failure.getSQLState()) ? WRONG_VALUE : super.stateOf(failure);
        };
    }

    /** An exhausted AUTO_INCREMENT gives every row its type's greatest value, and so calls each a duplicate. */
    private boolean isOutOfIds(SQLException failure) {
        Matcher duplicate = DUPLICATE_NUMBER.matcher(String.valueOf(failure.getMessage()));
        String type = duplicate.find() ? TYPE_ENDING_AT.get(duplicate.group(1)) : null;
        if (type == null) {
            return false;
        }
        String table = duplicate.group(2);
        String index = duplicate.group(3);
        List<String> types = table == null
                ? jdbc.queryForList(AUTO_INCREMENT_TYPES.formatted("c.table_schema = DATABASE()"), String.class, index)
                : jdbc.queryForList(AUTO_INCREMENT_TYPES.formatted("c.table_name = ?"), String.class, index, table);
        return types.contains(type);
    }

    @Override
    public int rowOf(SQLException failure) {
        Matcher match = ROW.matcher(String.valueOf(failure.getMessage()));
        return match.find() ? Integer.parseInt(match.group(1)) : 0;
    }

    @Override
    List<Pattern> subjects() {
        return SUBJECTS;
    }

    @Override
    public String columnsQuery() {
        return COLUMNS;
    }

    /** information_schema is as old as the transaction's snapshot, but this statement is not. */
    @Override
    public String definitionQuery(String table) {
        return MySqlForecast.showCreateTable(table);
    }
}
