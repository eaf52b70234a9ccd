package io.keylock.testkit.server;

/** Where one server runs. Its port and data stay the same from one start to the next. */
interface Host extends AutoCloseable {

    int port();

    /** Starts the server, which may take connections only later. */
    void start();

    boolean isRunning();

    /** What the server has printed, to explain a failed start. */
    String output();

    /** Ends the server as a crash would. Does nothing if it has ended. */
    void kill();

    /** Ends the server and deletes its data. */
    @Override
    void close();
}
