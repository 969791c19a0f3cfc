package org.jbtl.btl;

/**
 * One of the paths to a peer.
 *
 * @param number which of its component's modules it uses, the same at both ends
 */
public record Rail(int number, Endpoint endpoint) {}
