package org.jbtl.engine;

/** Which way data moves between a file and memory. */
public enum Direction {
  READ,
  WRITE
}
