package io.keylock.spring.method;

import io.keylock.spring.KeyLocked;
import java.time.Duration;
import java.util.Locale;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.config.ConfigurableBeanFactory;
import org.springframework.core.env.Environment;
import org.springframework.format.datetime.standard.DurationFormatterUtils;

/** Reads {@link KeyLocked#timeout} and {@link KeyLocked#oncePer}, and fills in the placeholders of any attribute. */
final class Timeouts {
    private static final String FORMS = "Write a time with its unit, such as 2s, 500ms or PT2S.";

    private final ConfigurableBeanFactory beans;
    private final Environment environment;

    Timeouts(ConfigurableBeanFactory beans, Environment environment) {
        this.beans = beans;
        this.environment = environment;
    }

    /** Null if the method names none. */
    @Nullable
    Duration of(Declaration declaration) {
        return read(declaration, "timeout", declaration.attributes().timeout());
    }

    /** Null if the text is blank. */
    @Nullable
    Duration read(Declaration declaration, String attribute, String written) {
        String resolved = resolve(declaration, attribute, written, "2s");
        if (resolved.isEmpty()) {
            return null;
        }
        String has = has(attribute, written, resolved);
        Duration timeout;
        try {
            // A space may stand before a unit, but "1 5s" is not 15 seconds.
            timeout = DurationFormatterUtils.detectAndParse(
                    resolved.toLowerCase(Locale.ROOT).replaceAll("\\s+(?=[a-z])", ""));
        } catch (IllegalArgumentException | ArithmeticException e) {
            throw declaration.refused(has + ", which is not a duration", FORMS, e);
        }
        if (timeout.isNegative()) {
            throw declaration.refused(has + ", which is negative", FORMS);
        }
        if (!timeout.isZero() && resolved.matches("\\+?\\d+")) {
            // @Transactional would read it as seconds, and Boot as milliseconds.
            throw declaration.refused(has + ", which has no unit", FORMS);
        }
        return timeout;
    }

    /** An attribute as a refusal quotes it. */
    static String has(String attribute, String written, String resolved) {
        return "has " + attribute + " = \"" + written + "\""
                + (written.contains("${") ? " (\"" + resolved + "\")" : "");
    }

    /** The text with its placeholders filled in, and no space at its ends. */
    String resolve(Declaration declaration, String attribute, String written, String example) {
        try {
            // The factory's own resolver may be absent this early, and lets unknown placeholders pass.
            return environment
                    .resolveRequiredPlaceholders(Objects.requireNonNullElse(beans.resolveEmbeddedValue(written), ""))
                    .strip();
        } catch (IllegalArgumentException e) {
            throw declaration.refused(
                    "has " + attribute + " = \"" + written + "\", whose placeholder cannot be resolved",
                    "Set the property, or give a default, as in ${name:" + example + "}.",
                    e);
        }
    }
}
