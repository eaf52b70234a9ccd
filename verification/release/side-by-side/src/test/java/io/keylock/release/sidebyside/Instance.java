package io.keylock.release.sidebyside;

import java.util.List;

/** What a test can ask of either release. Arguments and results are serializable, and no two methods share a name. */
interface Instance extends AutoCloseable {
    /** Where this instance's KeyLock was loaded from. */
    String origin();

    /** Asks once for the keys, each given as its type and parts, and keeps them until {@link #release}. */
    boolean tryTake(List<List<String>> keys);

    void release();

    /** Starts threads that each read the counter and write it back one higher, under one key, over and over. */
    void startCounting(String name, int threads);

    /** Returns how many increments were committed. */
    long stopCounting();

    /** Creates the table from this release's own script. */
    void createClaimsTable();

    /** Returns the stored result, or stores the given one. */
    String claim(String key, String fingerprint, String result);

    /** As {@link #claim}, in the background. A body that starts goes on until {@link #finishClaim}. */
    void startClaim(String key, String fingerprint, String result);

    void awaitBody();

    /** Lets the body return or throw, and gives the call's result. */
    String finishClaim(boolean succeed);

    long purgeClaims(long olderThanMillis);

    @Override
    void close();
}
