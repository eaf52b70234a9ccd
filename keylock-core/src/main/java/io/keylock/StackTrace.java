package io.keylock;

/** Carries a stack into a log record, whose logger then prints it as it prints any other. It is never thrown. */
final class StackTrace extends Exception {
    private static final long serialVersionUID = 1L;

    StackTrace(String whose, StackTraceElement[] frames) {
        super(whose);
        setStackTrace(frames);
    }
}
