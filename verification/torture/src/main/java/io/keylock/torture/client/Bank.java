package io.keylock.torture.client;

/** Transfers by plain read-then-write, so that any overlap loses an update. */
interface Bank {

    /** Calls back when only the commit is left. */
    void transfer(Transfer transfer, Runnable beforeCommit) throws Exception;

    static String keyOf(int account) {
        return "account:" + account;
    }
}
