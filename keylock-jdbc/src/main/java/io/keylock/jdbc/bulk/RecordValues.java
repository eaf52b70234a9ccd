package io.keylock.jdbc.bulk;

import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.math.BigDecimal;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import org.jspecify.annotations.Nullable;
import org.springframework.util.ReflectionUtils;

/**
 * Guesses what records hold for a table's columns, by name: {@code orderId} for {@code order_id}. A callback may send
 * something else, so no row is ever skipped on this. It reads fields, and calls no accessor.
 */
final class RecordValues {
    /** Keeps a query of many values well within a packet. */
    private static final int LONGEST_TEXT = 255;

    private static final Set<Class<?>> PLAIN = Set.of(
            Boolean.class,
            Byte.class,
            Short.class,
            Integer.class,
            Long.class,
            Float.class,
            Double.class,
            BigDecimal.class,
            LocalDate.class,
            LocalDateTime.class);

    private RecordValues() {}

    /** By index, in order. It leaves out a row that has a null, or no plain value, for one of the columns. */
    static Map<Integer, List<Object>> in(List<?> rows, List<String> columns) {
        Map<Integer, List<Object>> found = new LinkedHashMap<>();
        Class<?> type = rows.get(0).getClass();
        List<Field> fields = new ArrayList<>();
        for (String column : columns) {
            Arrays.stream(type.getDeclaredFields())
                    .filter(field -> !Modifier.isStatic(field.getModifiers())
                            && field.getName().replace("_", "").equalsIgnoreCase(column.replace("_", ""))
                            && field.trySetAccessible())
                    .findFirst()
                    .ifPresent(fields::add);
        }
        for (int index = 0; index < rows.size(); index++) {
            Object row = rows.get(index);
            List<Object> values = new ArrayList<>(fields.size());
            for (Field field : fields) {
                Object value = type.isInstance(row) ? plain(ReflectionUtils.getField(field, row)) : null;
                if (value != null) {
                    values.add(value);
                }
            }
            if (values.size() == columns.size()) {
                found.put(index, values);
            }
        }
        return found;
    }

    private static @Nullable Object plain(@Nullable Object value) {
        if (value instanceof String text) {
            return text.length() <= LONGEST_TEXT ? text : null;
        }
        if (value instanceof Enum<?> constant) {
            return constant.name();
        }
        if (value instanceof UUID) {
            return value.toString();
        }
        return value != null && PLAIN.contains(value.getClass()) ? value : null;
    }
}
