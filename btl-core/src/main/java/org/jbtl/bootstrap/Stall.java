package org.jbtl.bootstrap;

/**
 * A time in which only a message could have moved a rank, and none did.
 *
 * @param since a reading of the host's monotonic clock, in nanoseconds
 * @param until a later one
 * @param balance the messages that the rank has ever sent, less those that it has received
 * @param waits a line for each of its threads that waits for a peer
 */
public record Stall(long since, long until, long balance, String waits) {}
