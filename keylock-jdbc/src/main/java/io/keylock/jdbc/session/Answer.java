package io.keylock.jdbc.session;

/**
 * What a server says about locks.
 *
 * @param result 1 for yes, or as the question defines it
 * @param holder another session that has the lock, or else the negated id of one that has its guard, or {@link #NOBODY}
 * @param application what else the backend knows of the holders, such as what one calls itself, or empty
 * @param writable false on a replica
 * @param session the id of the session that asked, if another may have to ask in its place
 */
public record Answer(String result, long holder, String application, boolean writable, long session) {
    /** The id of no session. */
    public static final long NOBODY = 0;

    /** From a writable server, with no other holder. */
    public static Answer of(String result) {
        return new Answer(result, NOBODY, "", true, NOBODY);
    }

    /** Whether the result is 1. */
    public boolean yes() {
        return result.equals("1");
    }
}
