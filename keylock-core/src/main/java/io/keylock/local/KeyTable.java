package io.keylock.local;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The set of held keys, at most one {@link Hold} for each. A free key costs one compare-and-set in and one out.
 *
 * <p>A slot is in one of four states, and goes from one to another only by compare-and-set:
 *
 * <ul>
 *   <li>null: none of its keys is held;
 *   <li>a hold: exactly that key is held;
 *   <li>an array of a few holds, which is never changed, only replaced;
 *   <li>a crowd: more were held at once. Its monitor guards its map, and is never held while blocking. Whoever empties
 *       it clears the slot inside the monitor, so a crowd that is empty is out of use.
 * </ul>
 *
 * <p>The table never grows, and an emptied crowd takes its map with it, so memory returns.
 */
public final class KeyTable {
    /**
     * 1 MB. With a quarter of it, most of 100,000 held keys share a slot and take twice as long. With far fewer, threads
     * on unrelated keys keep taking each other's cache lines.
     */
    private static final int SLOTS = 1 << 18;

    private static final int FEW = 8;
    private static final VarHandle SLOT = MethodHandles.arrayElementVarHandle(Object[].class);

    private final @Nullable Object[] slots = new Object[SLOTS];

    public static int slotOf(String key) {
        return key.hashCode() & (SLOTS - 1);
    }

    /** As {@link #tryAdd(Hold)}, for a slot that is most likely empty. */
    public boolean tryAdd(int slot, Hold hold) {
        return swap(slot, null, hold) || tryAdd(hold);
    }

    /** Adds the hold unless its key is held. */
    boolean tryAdd(Hold hold) {
        int slot = slotOf(hold.key);
        while (true) {
            Object entry = read(slot);
            if (entry instanceof Crowd crowd) {
                synchronized (crowd) {
                    if (!crowd.holds.isEmpty()) {
                        return crowd.holds.putIfAbsent(Rehashed.of(hold.key), hold) == null;
                    }
                }
            } else if (find(entry, hold.key) != null) {
                return false;
            } else if (swap(slot, entry, with(entry, hold))) {
                return true;
            }
        }
    }

    /** Removes a hold that is in the table. */
    void remove(int slot, Hold hold) {
        if (!swap(slot, hold, null)) {
            exchange(slot, hold, null);
        }
    }

    /** Passes a key from a hold that is in the table to the next, without a moment in which it is free. */
    void replace(Hold hold, Hold next) {
        exchange(slotOf(hold.key), hold, next);
    }

    public @Nullable Hold get(String key) {
        Object entry = read(slotOf(key));
        return entry instanceof Crowd crowd ? crowd.get(key) : find(entry, key);
    }

    /** Misses no hold that is in the table for the whole call. A group is given as its members. */
    public List<Hold> holds() {
        List<Hold> holds = new ArrayList<>();
        for (int slot = 0; slot < SLOTS; slot++) {
            Object entry = read(slot);
            if (entry instanceof Hold hold) {
                holds.add(hold);
            } else if (entry instanceof Hold[] few) {
                holds.addAll(Arrays.asList(few));
            } else if (entry instanceof Crowd crowd) {
                crowd.copyTo(holds);
            }
        }
        return holds.stream().flatMap(entry -> Group.holdsOf(entry).stream()).toList();
    }

    public boolean isEmpty() {
        for (int slot = 0; slot < SLOTS; slot++) {
            if (read(slot) != null) {
                return false;
            }
        }
        return true;
    }

    private void exchange(int slot, Hold hold, @Nullable Hold next) {
        while (true) {
            Object entry = read(slot);
            if (entry instanceof Crowd crowd) {
                crowd.exchange(slot, hold, next);
                return;
            }
            if (entry != hold && !(entry instanceof Hold[])) {
                throw new AssertionError("A held key is missing from its slot");
            }
            if (swap(slot, entry, entry instanceof Hold[] few ? exchanged(few, hold, next) : next)) {
                return;
            }
        }
    }

    private static @Nullable Hold find(@Nullable Object entry, String key) {
        if (entry instanceof Hold[] few) {
            for (Hold hold : few) {
                if (hold.isFor(key)) {
                    return hold;
                }
            }
        }
        return entry instanceof Hold hold && hold.isFor(key) ? hold : null;
    }

    private Object with(@Nullable Object entry, Hold hold) {
        if (entry instanceof Hold[] few) {
            Hold[] more = Arrays.copyOf(few, few.length + 1);
            more[few.length] = hold;
            return more.length > FEW ? new Crowd(more) : more;
        }
        return entry instanceof Hold other ? new Hold[] {other, hold} : hold;
    }

    private static Object exchanged(Hold[] few, Hold hold, @Nullable Hold next) {
        int index = 0;
        while (few[index] != hold) {
            index++;
        }
        if (next == null && few.length == 2) {
            return few[1 - index];
        }
        Hold[] copy = Arrays.copyOf(few, next == null ? few.length - 1 : few.length);
        if (index < copy.length) {
            copy[index] = next == null ? few[copy.length] : next;
        }
        return copy;
    }

    private @Nullable Object read(int slot) {
        return SLOT.getVolatile(slots, slot);
    }

    private boolean swap(int slot, @Nullable Object expected, @Nullable Object next) {
        return SLOT.compareAndSet(slots, slot, expected, next);
    }

    /** A key under a second hash (FNV-1a), since a crowd's keys agree in much of their first. Comparable for the rest. */
    private record Rehashed(String key, int hash) implements Comparable<Rehashed> {

        static Rehashed of(String key) {
            int hash = 0x811c9dc5;
            for (int i = 0; i < key.length(); i++) {
                hash = (hash ^ key.charAt(i)) * 0x01000193;
            }
            return new Rehashed(key, hash);
        }

        @Override
        public boolean equals(@Nullable Object other) {
            return other instanceof Rehashed that && key.equals(that.key);
        }

        @Override
        public int hashCode() {
            return hash;
        }

        @Override
        public int compareTo(Rehashed other) {
            return key.compareTo(other.key);
        }
    }

    private final class Crowd {
        @GuardedBy("this")
        final Map<Rehashed, Hold> holds = new HashMap<>();

        Crowd(Hold[] first) {
            for (Hold hold : first) {
                holds.put(Rehashed.of(hold.key), hold);
            }
        }

        synchronized @Nullable Hold get(String key) {
            return holds.get(Rehashed.of(key));
        }

        synchronized void exchange(int slot, Hold hold, @Nullable Hold next) {
            if (next != null) {
                holds.put(Rehashed.of(next.key), next);
                return;
            }
            holds.remove(Rehashed.of(hold.key));
            if (holds.isEmpty()) {
                swap(slot, this, null);
            }
        }

        synchronized void copyTo(List<Hold> all) {
            all.addAll(holds.values());
        }
    }
}
