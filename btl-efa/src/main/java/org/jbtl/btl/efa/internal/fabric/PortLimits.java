package org.jbtl.btl.efa.internal.fabric;

/**
 * What an open endpoint takes.
 *
 * @param message the longest message
 * @param rma the longest read or write
 * @param injectMessage the longest message that is copied as it is posted
 * @param injectRma the longest write that is
 * @param messageRanges the most ranges in a message
 * @param localRanges the most local ranges in a read or write
 * @param remoteRanges the most remote ranges in one
 * @param dataBytes the length of remote completion data
 * @param dataTakesReceive whether such data uses up a posted receive
 */
public record PortLimits(
    long message,
    long rma,
    long injectMessage,
    long injectRma,
    int messageRanges,
    int localRanges,
    int remoteRanges,
    int dataBytes,
    boolean dataTakesReceive) {}
