package org.jbtl.engine.internal.p2p;

/**
 * A remark on a collective call, which is no part of its data. It arrives after every message that
 * its sender had started before.
 *
 * @param process the other process: the sender of one that arrives, the addressee of one that
 *     leaves
 * @param rank the rank that is asked about, as the asker knows it
 */
public record Notice(long process, long context, int rank, int number, int signature, int kind) {}
