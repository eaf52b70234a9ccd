package io.keylock.jdbc.bulk;

import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.springframework.util.ClassUtils;
import org.springframework.util.ReflectionUtils;

/**
 * Finds jOOQ records in rows and in what callbacks have captured. Inserted again, one sends a row of defaults, which no
 * count of writes can tell from its own. It reads fields, arrays and the JDK's containers, and calls no getter.
 */
final class JooqRecords {
    /** Enough for a row that has a list of lines with a record each, and too little to roam the application. */
    private static final int DEPTH = 4;

    /** A callback may reach a large cache. A container of records shows as one in its first elements. */
    private static final int SAMPLE = 100;

    private static final boolean PRESENT = ClassUtils.isPresent("org.jooq.TableRecord", null)
            || ClassUtils.isPresent("org.jooq.TableRecord", JooqRecords.class.getClassLoader());

    private static final ClassValue<Boolean> IS_RECORD = new ClassValue<>() {
        @Override
        protected Boolean computeValue(Class<?> type) {
            return ClassUtils.getAllInterfacesForClassAsSet(type).stream()
                    .map(Class::getName)
                    .anyMatch(Set.of("org.jooq.TableRecord", "org.jooq.UpdatableRecord")::contains);
        }
    };

    private static final ClassValue<List<Field>> FIELDS = new ClassValue<>() {
        @Override
        protected List<Field> computeValue(Class<?> type) {
            List<Field> fields = new ArrayList<>();
            try {
                ReflectionUtils.doWithFields(
                        type,
                        fields::add,
                        field -> !Modifier.isStatic(field.getModifiers())
                                && !field.getType().isPrimitive()
                                && field.trySetAccessible());
            } catch (IllegalStateException unreadable) {
                // A library's class may have a field of a type that is optional, and absent.
                return List.of();
            }
            return fields;
        }
    };

    private JooqRecords() {}

    static boolean areInReach(List<?> rows, List<?> callbacks) {
        return areIn(rows, Integer.MAX_VALUE) || areIn(callbacks, SAMPLE);
    }

    private static boolean areIn(List<?> holders, int mostElements) {
        Set<Object> seen = Collections.newSetFromMap(new IdentityHashMap<>());
        List<?> level = holders;
        for (int depth = 0; level.stream().noneMatch(each -> IS_RECORD.get(each.getClass())); depth++) {
            if (!PRESENT || depth == DEPTH) {
                return false;
            }
            List<Object> next = new ArrayList<>();
            for (Object holder : level) {
                forEachPart(holder, mostElements, part -> {
                    if (part != null && !(part instanceof String || part instanceof Number) && seen.add(part)) {
                        next.add(part);
                    }
                });
            }
            level = next;
        }
        return true;
    }

    private static void forEachPart(Object holder, int mostElements, Consumer<@Nullable Object> action) {
        if (holder instanceof Object[] array) {
            Arrays.stream(array).limit(mostElements).forEach(action);
        } else if (holder.getClass().getClassLoader() != null) {
            FIELDS.get(holder.getClass()).forEach(field -> action.accept(ReflectionUtils.getField(field, holder)));
        } else if (holder instanceof Optional<?> optional) {
            optional.ifPresent(action);
        } else if (holder instanceof Map.Entry<?, ?> entry) {
            action.accept(entry.getKey());
            action.accept(entry.getValue());
        } else {
            contents(holder, mostElements).forEach(action);
        }
    }

    /** Empty for a container that another thread is changing, which is no part of a row. */
    private static List<?> contents(Object holder, int most) {
        try {
            Object elements = holder instanceof Map<?, ?> map ? map.values() : holder;
            return elements instanceof Collection<?> collection
                    ? collection.stream().limit(most).toList()
                    : List.of();
        } catch (RuntimeException changing) {
            return List.of();
        }
    }
}
