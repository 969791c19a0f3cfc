package org.jbtl.mpool;

/** What peers may do to registered memory. */
public enum Access {
  /** Peers may get. */
  READ(1),
  /** Peers may put. */
  WRITE(2),
  /** Peers may get, put and run atomic operations. */
  READ_WRITE(3);

  private final int bits;

  Access(int bits) {
    this.bits = bits;
  }

  /** Returns the form that travels between processes: 1 for reading plus 2 for writing. */
  public int bits() {
    return bits;
  }

  /** Returns whether rights given as {@link #bits()} include these. */
  public boolean isWithin(int granted) {
    return (granted & bits) == bits;
  }
}
