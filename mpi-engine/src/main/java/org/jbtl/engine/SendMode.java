package org.jbtl.engine;

/** When a send counts as complete. A ready send is a standard one. */
public enum SendMode {
  /** When the memory may be reused. */
  STANDARD,
  /** As STANDARD, for a caller that will wait or test: a burst may then share a system call. */
  NONBLOCKING,
  /** When a receive has matched it. */
  SYNCHRONOUS,
  /** At once, through the attached buffer if need be. */
  BUFFERED,
  /** As STANDARD, but the memory may be reused at once. */
  FROM_COPY
}
