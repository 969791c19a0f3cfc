package org.jbtl.mpi.internal.file;

/** Which way data moves between a file and memory. */
public enum Direction {
  READ,
  WRITE
}
