package org.jbtl.btl.internal.rma;

/** The values of a component's {@code rma_} parameters. */
public record RmaLimits(long eager, long writeByRead, long window, int maxPending) {}
