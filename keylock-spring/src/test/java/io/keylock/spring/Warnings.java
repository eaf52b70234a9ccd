package io.keylock.spring;

import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.logging.Handler;
import java.util.logging.Level;
import java.util.logging.LogRecord;
import java.util.logging.Logger;
import org.junit.jupiter.api.extension.AfterEachCallback;
import org.junit.jupiter.api.extension.BeforeEachCallback;
import org.junit.jupiter.api.extension.ExtensionContext;

/** What the annotation's logger warns of during one test. */
final class Warnings extends Handler implements BeforeEachCallback, AfterEachCallback {
    final List<String> messages = new CopyOnWriteArrayList<>();

    private final Logger logger = Logger.getLogger(KeyLocked.class.getName());

    /** The names of the methods that are blamed for a self-call. */
    List<String> callers() {
        return messages.stream()
                .filter(message -> message.contains("on its own bean"))
                .map(message -> message.substring(0, message.indexOf('(')))
                .map(caller -> caller.substring(caller.lastIndexOf('.') + 1))
                .toList();
    }

    @Override
    public void beforeEach(ExtensionContext test) {
        logger.addHandler(this);
    }

    @Override
    public void afterEach(ExtensionContext test) {
        logger.removeHandler(this);
    }

    @Override
    public void publish(LogRecord entry) {
        if (entry.getLevel().equals(Level.WARNING)) {
            messages.add(entry.getMessage());
        }
    }

    @Override
    public void flush() {}

    @Override
    public void close() {}
}
