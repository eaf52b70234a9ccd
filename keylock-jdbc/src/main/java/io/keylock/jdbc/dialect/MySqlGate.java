package io.keylock.jdbc.dialect;

import static java.util.stream.Collectors.joining;

import io.keylock.spi.LockMode;
import java.util.stream.IntStream;

/**
 * SQL expressions that make a lock with modes out of MySQL's exclusive names. An exclusive holder has the gate, and each
 * member of a group has one slot. Either takes its own name first and then looks at the other side's, so that of two who
 * race at least one sees the other. Nothing here waits.
 *
 * @param name the gate's: a lock's or a guard's name in format 1
 */
public record MySqlGate(String name) {
    /** Part of the format: an exclusive holder looks at so many, and pays for each. */
    public static final int SLOTS = 16;

    private static final String GUARD = "kg:";
    private static final int PREFIX = 3;
    private static final int DIGITS = 16;

    /** A slot's name. It is short, as every exclusive call sends all of them. */
    public String slot(int number) {
        return stem() + Character.forDigit(number, SLOTS);
    }

    /** The session in each slot, or NULL, as a list of arguments. */
    public String members() {
        String call = "IS_USED_LOCK('" + stem();
        StringBuilder all = new StringBuilder(SLOTS * (call.length() + 4));
        for (int i = 0; i < SLOTS; i++) {
            all.append(i == 0 ? "" : ",")
                    .append(call)
                    .append(Character.forDigit(i, SLOTS))
                    .append("')");
        }
        return all.toString();
    }

    /** Another session that has the gate, or NULL. */
    public String otherAtGate() {
        return "NULLIF(IS_USED_LOCK('" + name + "'), CONNECTION_ID())";
    }

    /** 1 with the lock, or 0 with nothing. The obstacles are further arguments that must be NULL once it has its name. */
    public String take(LockMode mode, String... obstacles) {
        String further = obstacles.length == 0 ? "" : "," + String.join(",", obstacles);
        if (mode.isExclusive()) {
            return keepUnless("GET_LOCK('" + name + "', 0)", members() + further, mode);
        }
        // It looks first too, so that it keeps out of the way of a writer who waits for the slots.
        return "IF(" + otherAtGate() + " <=> NULL, " + keepUnless(takeSlot(mode), otherAtGate() + further, mode)
                + ", 0)";
    }

    /** 1 if no holder is in the way of that mode, or 0. It takes nothing, so a mere lack of slots does not count. */
    String isOpenTo(LockMode mode) {
        if (mode.isExclusive()) {
            return "COALESCE(" + otherAtGate() + "," + members() + ") <=> NULL";
        }
        String noWriter = otherAtGate() + " <=> NULL";
        return mode.capacity() > SLOTS ? noWriter : noWriter + " AND " + firstSlot(mode, "IS_FREE_LOCK('%s')");
    }

    /** 1 with the first free slot that the mode may use, or 0. It does not look at the gate. */
    public String takeSlot(LockMode mode) {
        return firstSlot(mode, "GET_LOCK('%s', 0)");
    }

    /** 1 if the session had it, or 0. */
    public String release(LockMode mode) {
        return mode.isExclusive() ? "(RELEASE_LOCK('" + name + "') <=> 1)" : firstSlot(mode, "RELEASE_LOCK('%s')");
    }

    /** 1 if that session has it, or 0. */
    public String isHeldBy(String session, LockMode mode) {
        return mode.isExclusive()
                ? "(IS_USED_LOCK('" + name + "') <=> " + session + ")"
                : firstSlot(mode, "IS_USED_LOCK('%s') = " + session);
    }

    /** Permits have the first so many. Readers begin at the other end, to leave them those. */
    public static IntStream slotsOf(LockMode mode) {
        return mode.isShared()
                ? IntStream.range(0, SLOTS).map(i -> SLOTS - 1 - i)
                : IntStream.range(0, Math.min(SLOTS, mode.capacity()));
    }

    /** Downwards, since whoever has the key has a right to a slot: one with more permits must leave the low ones. */
    private static IntStream slotsOfGuard(LockMode mode) {
        int count = Math.min(SLOTS, mode.capacity());
        return IntStream.range(0, count).map(i -> count - 1 - i);
    }

    private String keepUnless(String taken, String obstacles, LockMode mode) {
        return "IF(" + taken + ", IF(COALESCE(" + obstacles + ") <=> NULL, 1, " + release(mode) + " = 2), 0)";
    }

    private String firstSlot(LockMode mode, String test) {
        return (name.startsWith(GUARD) ? slotsOfGuard(mode) : slotsOf(mode))
                .mapToObj(number -> " WHEN " + test.replace("%s", slot(number)) + " THEN 1")
                .collect(joining("", "CASE", " ELSE 0 END"));
    }

    private String stem() {
        int digest = name.lastIndexOf(':') + 1;
        return name.substring(0, PREFIX) + name.substring(digest, digest + DIGITS) + ":";
    }
}
