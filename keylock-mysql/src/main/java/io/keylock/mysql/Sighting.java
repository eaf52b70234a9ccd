package io.keylock.mysql;

import static java.util.stream.Collectors.joining;

import io.keylock.jdbc.dialect.MySqlGate;
import io.keylock.jdbc.session.Answer;
import io.keylock.spi.LockMode;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What a step towards a lock came to, and which other sessions were in its way just afterwards.
 *
 * @param result 1 with the lock, 0 with nothing, or {@link #QUEUED}
 * @param holders those at the lock's gate and in its slots
 * @param guards the same for the commit guard
 */
record Sighting(String result, List<Holder> holders, List<Holder> guards, Answer row) {
    /** It has the gate, and has yet to be served. */
    static final String QUEUED = "2";

    private static final int NAMES = 1 + MySqlGate.SLOTS;

    record Holder(long session, String name, boolean inSlot) {}

    /** The expression that takes a step and then looks. */
    static String after(String step, MySqlGate gate, MySqlGate guard) {
        return Stream.of(gate, guard)
                .flatMap(each -> names(each).stream())
                .map(name -> "IFNULL(IS_USED_LOCK('" + name + "'),0)")
                .collect(joining(",", "CONCAT_WS(' ', " + step + ", ", ")"));
    }

    static Sighting of(Answer row, MySqlGate gate, MySqlGate guard, LockMode mode) {
        List<String> fields = List.of(row.result().split(" ", -1));
        List<Holder> holders = others(fields.subList(1, 1 + NAMES), gate, row.session());
        List<Holder> guards = others(fields.subList(1 + NAMES, fields.size()), guard, row.session());
        if (!mode.isExclusive()) {
            List<String> usable = MySqlGate.slotsOf(mode).mapToObj(gate::slot).toList();
            if (!holders.stream().map(Holder::name).toList().containsAll(usable)) {
                holders.removeIf(Holder::inSlot);
            }
            guards.removeIf(Holder::inSlot);
        }
        return new Sighting(fields.get(0), holders, guards, row);
    }

    boolean isQueued() {
        return result.equals(QUEUED);
    }

    @Nullable
    String occupiedSlot() {
        return holders.stream()
                .filter(Holder::inSlot)
                .map(Holder::name)
                .findFirst()
                .orElse(null);
    }

    Sighting granted() {
        return new Sighting("1", holders, guards, row);
    }

    /** Once it has the lock, only a guard is in its way. */
    Answer answer() {
        boolean taken = result.equals("1");
        boolean byGuard = taken || holders.isEmpty();
        List<Holder> named = byGuard ? guards : holders;
        long first = named.isEmpty() ? Answer.NOBODY : named.get(0).session();
        return new Answer(
                taken ? "1" : "0",
                byGuard ? -first : first,
                named.stream()
                        .map(each -> "MySQL connection " + each.session() + " (lock '" + each.name() + "')")
                        .collect(joining(", ")),
                row.writable(),
                row.session());
    }

    private static List<Holder> others(List<String> sessions, MySqlGate gate, long self) {
        List<Holder> others = new ArrayList<>(1);
        for (int i = 0; i < NAMES; i++) {
            long session = Long.parseLong(sessions.get(i));
            if (session != Answer.NOBODY && session != self) {
                others.add(new Holder(session, nameAt(i, gate), i > 0));
            }
        }
        return others;
    }

    private static List<String> names(MySqlGate gate) {
        return IntStream.range(0, NAMES).mapToObj(i -> nameAt(i, gate)).toList();
    }

    private static String nameAt(int position, MySqlGate gate) {
        return position == 0 ? gate.name() : gate.slot(position - 1);
    }
}
