package org.jbtl.btl.efa.internal.fabric;

/**
 * Memory that is registered with a domain.
 *
 * @param fid the {@code fid_mr}
 * @param descriptor what local operations on the memory pass
 * @param key what remote operations on it pass
 * @param origin what to take from a local address to get the one that peers use
 */
public record Region(long fid, long descriptor, long key, long origin) {}
