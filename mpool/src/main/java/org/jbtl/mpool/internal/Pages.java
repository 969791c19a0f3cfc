package org.jbtl.mpool.internal;

/** The system's page size, and rounding to it. */
public final class Pages {
  public static final long SIZE = AuxiliaryVector.get(AuxiliaryVector.PAGE_SIZE, 4096);

  private Pages() {}

  public static long floor(long bytes) {
    return bytes & -SIZE;
  }

  public static long ceil(long bytes) {
    return floor(bytes + SIZE - 1);
  }
}
