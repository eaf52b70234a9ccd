package io.keylock;

import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.logging.LogRecord;
import java.util.logging.Logger;

/** What the managers log while this is open. */
final class Log implements AutoCloseable {
    private final Logger logger = Logger.getLogger(KeyLockManager.class.getName());
    final List<LogRecord> records = new CopyOnWriteArrayList<>();
    volatile Thread lastThread;

    Log() {
        logger.setFilter(record -> {
            lastThread = Thread.currentThread();
            return !records.add(record);
        });
    }

    /** From now on the logger fails after taking each record. */
    void breakDown() {
        logger.setFilter(record -> {
            records.add(record);
            throw new AssertionError("a broken appender");
        });
    }

    List<String> lines() {
        return records.stream().map(LogRecord::getMessage).toList();
    }

    @Override
    public void close() {
        logger.setFilter(null);
    }
}
