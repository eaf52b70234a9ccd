package io.keylock.examples.reservation.demo;

import io.keylock.examples.reservation.strategy.ReservationStrategy;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** The demo's table and verdict. */
public final class Report {
    private static final String RULES = """
            The rules: the same lines give every caller the same reservation; of callers with other
            lines one succeeds and the rest get a conflict; stock is reserved once.
            """;

    private final DemoSettings settings;
    private final List<Tally> tallies;

    Report(DemoSettings settings, List<Tally> tallies) {
        this.settings = settings;
        this.tallies = List.copyOf(tallies);
    }

    /** Whether every strategy but the counterexample kept every rule. */
    public boolean passed() {
        return tallies.stream()
                .allMatch(tally -> tally.keptTheRules() || tally.strategy().isCounterexample());
    }

    public String text() {
        String heading = "Orders in each row: " + settings.orders() + ", each sent by " + settings.callers()
                + " callers at once.\n";
        return heading + RULES + "\n" + table() + "\n" + verdicts() + firstUnexpectedError();
    }

    private String table() {
        List<List<String>> rows = new ArrayList<>();
        rows.add(row("flow", "requests", Stream.of(Outcome.values()).map(Outcome::label), "stock", "rules"));
        for (Tally tally : tallies) {
            rows.add(row(
                    tally.strategy().name(),
                    tally.scenario().label(),
                    Stream.of(Outcome.values()).map(outcome -> String.valueOf(tally.count(outcome))),
                    tally.stockReservedOnce() ? "once" : "WRONG",
                    tally.keptTheRules() ? "kept" : "BROKEN"));
        }
        StringBuilder table = new StringBuilder();
        for (List<String> row : rows) {
            table.append(IntStream.range(0, row.size())
                            .mapToObj(column -> pad(row.get(column), column, rows))
                            .collect(Collectors.joining("  ")))
                    .append('\n');
        }
        return table.toString();
    }

    private static List<String> row(String flow, String requests, Stream<String> counts, String stock, String rules) {
        return Stream.concat(Stream.concat(Stream.of(flow, requests), counts), Stream.of(stock, rules))
                .toList();
    }

    private static String pad(String cell, int column, List<List<String>> rows) {
        int width =
                rows.stream().mapToInt(row -> row.get(column).length()).max().orElseThrow();
        String space = " ".repeat(width - cell.length());
        return column < 2 ? cell + space : space + cell;
    }

    private String verdicts() {
        return tallies.stream()
                .map(Tally::strategy)
                .distinct()
                .map(this::verdict)
                .collect(Collectors.joining());
    }

    private String verdict(ReservationStrategy strategy) {
        List<Tally> own = tallies.stream()
                .filter(tally -> tally.strategy().equals(strategy))
                .toList();
        if (own.stream().allMatch(Tally::keptTheRules)) {
            return strategy.name()
                    + (strategy.isCounterexample()
                            ? ": no callers collided this time. Try more orders.\n"
                            : ": every caller got the right answer.\n");
        }
        return strategy.name() + ": wrong answers in "
                + own.stream().mapToInt(Tally::wrongOrders).sum() + " of "
                + own.size() * settings.orders() + " orders"
                + (own.stream().allMatch(Tally::stockReservedOnce) ? ".\n" : ", and the stock does not add up.\n");
    }

    private String firstUnexpectedError() {
        return tallies.stream()
                .flatMap(tally -> tally.calls().stream())
                .filter(call -> call.outcome() == Outcome.OTHER_ERROR)
                .findFirst()
                .map(call -> "The first other error: " + call.failure() + "\n")
                .orElse("");
    }
}
