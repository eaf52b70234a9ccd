package io.keylock.spring.method;

import io.keylock.KeyLockManager;
import io.keylock.KeyLockSetupException;
import io.keylock.LockSpec;
import io.keylock.spi.LockMode;
import io.keylock.spring.KeyLocked;
import java.util.ArrayList;
import java.util.List;

/** How a method with {@link KeyLocked#shared} or {@link KeyLocked#permits} holds its keys. */
record ModeRules(LockMode mode) {

    static ModeRules of(Declaration declaration, Timeouts texts) {
        KeyLocked attributes = declaration.attributes();
        List<String> chosen = new ArrayList<>();
        if (attributes.shared()) {
            chosen.add("shared");
        }
        if (!attributes.permits().isEmpty()) {
            chosen.add("permits");
        }
        if (!attributes.oncePer().isEmpty()) {
            chosen.add("oncePer");
        }
        if (chosen.size() > 1) {
            throw declaration.refused("has " + String.join(" and ", chosen), "Keep one of them.");
        }
        if (attributes.permits().isEmpty()) {
            return new ModeRules(attributes.shared() ? LockMode.SHARED : LockMode.EXCLUSIVE);
        }
        String number = texts.resolve(declaration, "permits", attributes.permits(), "8");
        try {
            return new ModeRules(
                    LockSpec.of("any").permits(Integer.parseInt(number)).mode());
        } catch (IllegalArgumentException e) {
            throw declaration.refused(
                    Timeouts.has("permits", attributes.permits(), number) + ", which is not a number of permits",
                    "Give a whole number from 1 to " + (Integer.MAX_VALUE - 1)
                            + ", such as 8. For no limit, use shared = true.",
                    e);
        }
    }

    LockSpec addTo(LockSpec spec) {
        return mode.isExclusive() ? spec : mode.isShared() ? spec.shared() : spec.permits(mode.capacity());
    }

    void requireOf(KeyLockManager locks, Declaration declaration) {
        if (mode.isExclusive()) {
            return;
        }
        try {
            locks.check(addTo(LockSpec.of("any")));
        } catch (KeyLockSetupException e) {
            throw declaration.refused("has " + mode + ", which its manager refuses", String.valueOf(e.getMessage()), e);
        }
    }
}
