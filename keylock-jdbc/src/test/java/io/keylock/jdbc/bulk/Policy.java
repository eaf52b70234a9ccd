package io.keylock.jdbc.bulk;

import java.math.BigDecimal;

/** A row, with types loose enough to be wrong. */
record Policy(int id, String name, Number months, BigDecimal premium, String starts, Integer parent) {
    static final PreFilter<Policy> FILTER = PreFilter.<Policy>forTable("policy")
            .column("NAME", Policy::name)
            .column("months", Policy::months)
            .column("premium", Policy::premium);

    static Policy good(int id) {
        return named(id, "secret");
    }

    static Policy named(int id, String name) {
        return new Policy(id, name, 1, BigDecimal.ONE, "2026-01-01", null);
    }

    static Policy bad(int id, SkipReason reason) {
        Policy good = good(id);
        return switch (reason) {
            case NULL -> named(id, null);
            case TOO_LONG -> named(id, "secret' for column 'secret' at row 1");
            case OUT_OF_RANGE -> new Policy(id, good.name, 777, good.premium, good.starts, null);
            case WRONG_VALUE -> new Policy(id, good.name, 1, good.premium, "secret' for column 'secret", null);
            case DUPLICATE -> good(0);
            case FOREIGN_KEY -> new Policy(id, good.name, 1, good.premium, good.starts, -777);
            case CHECK -> new Policy(id, good.name, 13, good.premium, good.starts, null);
        };
    }

    Object[] values() {
        return new Object[] {id, name, months, premium, starts, parent};
    }
}
