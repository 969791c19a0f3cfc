/**
 * Opens BTLs inside a program that runs on Open MPI's own {@code mpi.jar}.
 *
 * <p>The jar is an automatic module, so that it reads package {@code mpi} wherever that comes from.
 */
@NullMarked
package org.jbtl.bridge;

import org.jspecify.annotations.NullMarked;
