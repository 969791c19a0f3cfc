package org.jbtl.engine;

import org.jspecify.annotations.Nullable;

/**
 * Objects that are sent one after another, and arrive as an {@code Object[]}. That spares both
 * sides the description of an array's class, which takes longer than a short object does.
 */
@SuppressWarnings("ArrayRecordComponent") // never compared
public record ObjectSequence(@Nullable Object[] items) {}
