package org.jbtl.engine.internal.file;

import java.util.function.Supplier;
import org.jbtl.engine.Direction;
import org.jbtl.engine.Positioning;
import org.jbtl.engine.internal.datatype.TypeMap;
import org.jspecify.annotations.Nullable;

/**
 * The arguments of one read or write, not yet checked.
 *
 * @param offset counts elementary types; used only for {@link Positioning#EXPLICIT}
 * @param type gives the datatype's map, or throws why there is none
 */
public record Access(
    Direction direction,
    Positioning positioning,
    long offset,
    @Nullable Object buffer,
    long bufferOffset,
    long count,
    Supplier<TypeMap> type) {}
