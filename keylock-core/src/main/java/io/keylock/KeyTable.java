package io.keylock;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The set of held keys, at most one {@link Hold} for each. A free key costs one compare-and-set in and one out.
 *
 * <p>A slot is in one of three states:
 *
 * <ul>
 *   <li>null: none of its keys is held;
 *   <li>a hold: exactly that key is held. Every way into and out of this state is a compare-and-set;
 *   <li>a bucket: two of its keys were held at once. The bucket's monitor guards its map, and is never held while
 *       blocking. Whoever empties it clears the slot inside the monitor, so a bucket that is empty is out of use.
 * </ul>
 *
 * <p>The array never grows, and an emptied bucket takes its map with it, so memory returns.
 */
final class KeyTable {
    private static final int SLOTS = 4096;
    private static final VarHandle SLOT = MethodHandles.arrayElementVarHandle(Object[].class);

    private final @Nullable Object[] slots = new Object[SLOTS];

    /** Adds the hold unless its key is held. */
    boolean tryAdd(Hold hold) {
        int index = indexOf(hold.key);
        return (read(index) == null && swap(index, null, hold)) || tryAddBesideOthers(index, hold);
    }

    /** Removes a hold that is in the table. */
    void remove(Hold hold) {
        int index = indexOf(hold.key);
        if (!swap(index, hold, null)) {
            bucketAt(index).remove(index, hold);
        }
    }

    /** Passes a key from a hold that is in the table to the next, without a moment in which it is free. */
    void replace(Hold hold, Hold next) {
        int index = indexOf(hold.key);
        if (!swap(index, hold, next)) {
            bucketAt(index).put(next);
        }
    }

    @Nullable
    Hold get(String key) {
        Object entry = read(indexOf(key));
        if (entry instanceof Bucket bucket) {
            return bucket.get(key);
        }
        return entry instanceof Hold hold && hold.key.equals(key) ? hold : null;
    }

    /** Misses no hold that is in the table for the whole call. */
    List<Hold> holds() {
        List<Hold> holds = new ArrayList<>();
        for (int index = 0; index < SLOTS; index++) {
            Object entry = read(index);
            if (entry instanceof Bucket bucket) {
                bucket.copyTo(holds);
            } else if (entry instanceof Hold hold) {
                holds.add(hold);
            }
        }
        return holds;
    }

    boolean isEmpty() {
        for (int index = 0; index < SLOTS; index++) {
            if (read(index) != null) {
                return false;
            }
        }
        return true;
    }

    private boolean tryAddBesideOthers(int index, Hold hold) {
        while (true) {
            Object entry = read(index);
            if (entry instanceof Bucket bucket) {
                synchronized (bucket) {
                    if (!bucket.holds.isEmpty()) {
                        return bucket.holds.putIfAbsent(hold.key, hold) == null;
                    }
                }
            } else if (entry instanceof Hold other) {
                if (other.key.equals(hold.key)) {
                    return false;
                }
                if (swap(index, other, new Bucket(other, hold))) {
                    return true;
                }
            } else if (swap(index, null, hold)) {
                return true;
            }
        }
    }

    /** For a slot known to contain a hold that is not alone in it. */
    private Bucket bucketAt(int index) {
        if (read(index) instanceof Bucket bucket) {
            return bucket;
        }
        throw new AssertionError("A held key is missing from its slot");
    }

    private @Nullable Object read(int index) {
        return SLOT.getVolatile(slots, index);
    }

    private boolean swap(int index, @Nullable Object expected, @Nullable Object next) {
        return SLOT.compareAndSet(slots, index, expected, next);
    }

    private static int indexOf(String key) {
        int hash = key.hashCode();
        return (hash ^ (hash >>> 16)) & (SLOTS - 1);
    }

    private final class Bucket {
        /** Keys with equal hash codes stay cheap, since a HashMap keeps them in a tree. */
        @GuardedBy("this")
        final Map<String, Hold> holds = new HashMap<>(4);

        Bucket(Hold first, Hold second) {
            holds.put(first.key, first);
            holds.put(second.key, second);
        }

        synchronized @Nullable Hold get(String key) {
            return holds.get(key);
        }

        synchronized void put(Hold hold) {
            holds.put(hold.key, hold);
        }

        synchronized void remove(int index, Hold hold) {
            holds.remove(hold.key);
            if (holds.isEmpty()) {
                swap(index, this, null);
            }
        }

        synchronized void copyTo(List<Hold> all) {
            all.addAll(holds.values());
        }
    }
}
