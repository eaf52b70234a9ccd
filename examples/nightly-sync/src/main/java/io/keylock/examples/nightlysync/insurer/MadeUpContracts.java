package io.keylock.examples.nightlysync.insurer;

import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.IntStream;

/**
 * One customer's made-up contracts, the same on each call: 30 on average, one in 200 of them bad.
 *
 * @param all what the API sends
 * @param good those that the table can take
 */
public record MadeUpContracts(List<Contract> all, List<Contract> good) {
    public static final List<String> INSURERS =
            IntStream.rangeClosed(1, 8).mapToObj(number -> "INS-" + number).toList();

    private static final List<String> PRODUCTS = List.of("Life", "Car", "Home", "Travel", "실손 의료", "Pet 🐕");
    private static final long SEED = 20_261_225;

    public static MadeUpContracts of(long scheduleId) {
        // Two neighbours have 60 between them.
        int spread = new SplittableRandom(SEED - (scheduleId + 1) / 2).nextInt(21);
        int count = scheduleId % 2 == 0 ? 30 + spread : 30 - spread;
        SplittableRandom random = new SplittableRandom(SEED + scheduleId);
        List<Contract> all = new ArrayList<>();
        List<Contract> good = new ArrayList<>();
        for (int i = 0; i < count; i++) {
            Contract contract = new Contract(
                    "C-" + scheduleId + "-" + (100 + i),
                    INSURERS.get(random.nextInt(INSURERS.size())),
                    PRODUCTS.get(random.nextInt(PRODUCTS.size())),
                    random.nextLong(1_000, 900_000),
                    random.nextInt(2000, 2027) + "-0" + random.nextInt(1, 10) + "-" + random.nextInt(10, 29));
            if (i > 0 && random.nextInt(200) == 0) {
                all.add(spoil(contract, all.get(0), random));
            } else {
                all.add(contract);
                good.add(contract);
            }
        }
        return new MadeUpContracts(all, good);
    }

    private static Contract spoil(Contract c, Contract first, SplittableRandom random) {
        return switch (random.nextInt(7)) {
            case 0 -> new Contract(c.number(), c.insurer(), null, c.premium(), c.startsOn());
            case 1 -> new Contract(c.number(), c.insurer(), "rider ".repeat(20) + "plan", c.premium(), c.startsOn());
            case 2 -> new Contract(c.number(), c.insurer(), c.product(), 99_999_999_999L, c.startsOn());
            case 3 -> new Contract(c.number(), c.insurer(), c.product(), c.premium(), "2026-02-30");
            case 4 -> new Contract(first.number(), c.insurer(), c.product(), c.premium(), c.startsOn());
            case 5 -> new Contract(c.number(), "INS-0", c.product(), c.premium(), c.startsOn());
            default -> new Contract(c.number(), c.insurer(), c.product(), -c.premium(), c.startsOn());
        };
    }
}
