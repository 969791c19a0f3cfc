package org.jbtl.mpi.internal.file;

import java.util.function.Supplier;
import org.jbtl.mpi.internal.datatype.TypeMap;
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
    int count,
    Supplier<TypeMap> type) {}
