package io.keylock.examples.nightlysync.insurer;

import java.util.List;

/**
 * All of one customer's contracts.
 *
 * @param revision greater in each later answer
 */
public record Snapshot(long revision, List<Contract> contracts) {}
