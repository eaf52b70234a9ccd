package io.keylock.local;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * The holds that share one key: readers, and holders of permits. In the table it is the attachment of a hold that belongs to
 * nobody.
 *
 * <p>It begins with one member, and ends for good with its last. The monitor guards the members, and is never held while
 * blocking. Whoever empties it takes it out of the table inside the monitor, so nobody finds an ended group there twice.
 */
final class Group implements Hold.Attachment {
    private static final Object NOBODY = new Object();

    enum Admission {
        JOINED,
        FULL,
        ENDED
    }

    /** Most groups never have a second member, and need no map. */
    @GuardedBy("this")
    private @Nullable Hold founder;

    @GuardedBy("this")
    private @Nullable Map<Object, Hold> others;

    @GuardedBy("this")
    private int size = 1;

    private Group(Hold founder) {
        this.founder = founder;
    }

    /** What stands in the table for a key's first holder. */
    static Hold entryFor(Hold hold) {
        if (hold.capacity() == 0) {
            return hold;
        }
        Hold entry = new Hold(hold.key, NOBODY);
        entry.attachment = new Group(hold);
        return entry;
    }

    /** The holds that an entry of the table stands for. */
    static List<Hold> holdsOf(@Nullable Hold entry) {
        if (entry == null) {
            return List.of();
        }
        return entry.attachment instanceof Group group ? group.members() : List.of(entry);
    }

    /** That owner's hold among them. */
    static @Nullable Hold holdOf(@Nullable Hold entry, Object owner) {
        if (entry == null || entry.owner == owner) {
            return entry;
        }
        return entry.attachment instanceof Group group ? group.memberOf(owner) : null;
    }

    /** A waiter may ask for the group that was just founded for it. */
    synchronized Admission join(Hold hold) {
        if (size == 0) {
            return Admission.ENDED;
        }
        if (memberOf(hold.owner) == hold) {
            return Admission.JOINED;
        }
        if (size >= hold.capacity()) {
            return Admission.FULL;
        }
        if (founder == null) {
            founder = hold;
        } else {
            if (others == null) {
                others = new LinkedHashMap<>();
            }
            others.put(hold.owner, hold);
        }
        size++;
        return Admission.JOINED;
    }

    /** False if that was the last member, and the entry has been given to {@code end}. */
    synchronized boolean leave(Hold member, Hold entry, Consumer<Hold> end) {
        if (founder == member) {
            founder = null;
        } else if (others == null || others.remove(member.owner) != member) {
            throw new AssertionError("A hold is missing from its group");
        }
        if (--size > 0) {
            return true;
        }
        end.accept(entry);
        return false;
    }

    @Override
    public Standing standing() {
        return Standing.HOLDER;
    }

    private synchronized @Nullable Hold memberOf(Object owner) {
        if (founder != null && founder.owner == owner) {
            return founder;
        }
        return others == null ? null : others.get(owner);
    }

    private synchronized List<Hold> members() {
        List<Hold> members = new ArrayList<>(size);
        if (founder != null) {
            members.add(founder);
        }
        if (others != null) {
            members.addAll(others.values());
        }
        return members;
    }
}
