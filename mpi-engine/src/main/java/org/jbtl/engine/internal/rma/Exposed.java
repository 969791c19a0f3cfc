package org.jbtl.engine.internal.rma;

import org.jbtl.engine.Element;
import org.jbtl.mpool.Span;

/**
 * Memory that a rank opens to others.
 *
 * @param memory what really exists of it
 * @param declaredBytes the size that the program gave, which may be more
 * @param held the type of its elements, as from {@link Element#heldBy}
 */
public record Exposed(Span memory, long declaredBytes, Element held) {}
