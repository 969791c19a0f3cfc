package org.jbtl.engine;

/** What says where in a file's view an access starts. */
public enum Positioning {
  /** An offset in the call. */
  EXPLICIT,
  /** This rank's own pointer. */
  INDIVIDUAL,
  /** The pointer that all ranks share, in the order in which they reach it. */
  SHARED,
  /** The shared pointer, in the order of the ranks, which must all call. */
  ORDERED
}
