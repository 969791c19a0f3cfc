package org.jbtl.mpool.internal;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_INT_UNALIGNED;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static java.lang.foreign.ValueLayout.JAVA_LONG_UNALIGNED;
import static java.lang.foreign.ValueLayout.JAVA_SHORT_UNALIGNED;

import java.lang.foreign.MemorySegment;
import java.lang.invoke.VarHandle;

/**
 * Loads and stores by address, in native byte order. The caller has checked range and lifetime.
 *
 * <p>Everything goes through one constant segment, so the compiler folds its type, bounds and
 * scope, however many other kinds of segment the program uses.
 *
 * <p>The assertions also make each method too long for the JIT's first tier to inline, but not for
 * its second. Young code so calls one finished copy, where it would profile a dozen layers of the
 * JDK at every access.
 */
public final class Raw {
  /** The whole address space. */
  public static final MemorySegment ALL = MemorySegment.NULL.reinterpret(Long.MAX_VALUE);

  /** Changes no address, and proves it to be within {@link #ALL}: the compiler drops the check. */
  private static final long IN_BOUNDS = Long.MAX_VALUE >> 1;

  private static final VarHandle INT = JAVA_INT.varHandle();
  private static final VarHandle LONG = JAVA_LONG.varHandle();

  private static final VarHandle ANY_INT = JAVA_INT_UNALIGNED.varHandle();
  private static final VarHandle ANY_LONG = JAVA_LONG_UNALIGNED.varHandle();

  private Raw() {}

  public static byte getByte(long address) {
    assert address > 0 : "no memory lies at " + address;
    return ALL.get(JAVA_BYTE, address & IN_BOUNDS);
  }

  public static void putByte(long address, byte value) {
    assert address > 0 : "no memory lies at " + address;
    ALL.set(JAVA_BYTE, address & IN_BOUNDS, value);
  }

  public static short getShort(long address) {
    assert address > 0 : "no memory lies at " + address;
    return ALL.get(JAVA_SHORT_UNALIGNED, address & IN_BOUNDS);
  }

  public static void putShort(long address, short value) {
    assert address > 0 : "no memory lies at " + address;
    ALL.set(JAVA_SHORT_UNALIGNED, address & IN_BOUNDS, value);
  }

  public static int getInt(long address) {
    assert address > 0 : "no memory lies at " + address;
    return (int) ANY_INT.get(ALL, address & IN_BOUNDS);
  }

  public static void putInt(long address, int value) {
    assert address > 0 : "no memory lies at " + address;
    ANY_INT.set(ALL, address & IN_BOUNDS, value);
  }

  public static long getLong(long address) {
    assert address > 0 : "no memory lies at " + address;
    return (long) ANY_LONG.get(ALL, address & IN_BOUNDS);
  }

  public static void putLong(long address, long value) {
    assert address > 0 : "no memory lies at " + address;
    ANY_LONG.set(ALL, address & IN_BOUNDS, value);
  }

  /** For a field, at an offset below 256: the accesses to one record then share their address. */
  public static long getLong(long record, int offset) {
    assert record > 0 && offset == (offset & 0xFF) : "no field lies at " + record + "+" + offset;
    return (long) ANY_LONG.get(ALL, (record & IN_BOUNDS) + (offset & 0xFF));
  }

  /** See {@link #getLong(long, int)}. */
  public static void putLong(long record, int offset, long value) {
    assert record > 0 && offset == (offset & 0xFF) : "no field lies at " + record + "+" + offset;
    ANY_LONG.set(ALL, (record & IN_BOUNDS) + (offset & 0xFF), value);
  }

  public static long getLongAcquire(long address) {
    assert address > 0 : "no memory lies at " + address;
    return (long) LONG.getAcquire(ALL, address & IN_BOUNDS);
  }

  public static void putLongRelease(long address, long value) {
    assert address > 0 : "no memory lies at " + address;
    LONG.setRelease(ALL, address & IN_BOUNDS, value);
  }

  public static long getAndAddLong(long address, long delta) {
    assert address > 0 : "no memory lies at " + address;
    return (long) LONG.getAndAdd(ALL, address & IN_BOUNDS, delta);
  }

  public static long getAndSetLong(long address, long value) {
    assert address > 0 : "no memory lies at " + address;
    return (long) LONG.getAndSet(ALL, address & IN_BOUNDS, value);
  }

  public static long compareAndExchangeLong(long address, long expected, long value) {
    assert address > 0 : "no memory lies at " + address;
    return (long) LONG.compareAndExchange(ALL, address & IN_BOUNDS, expected, value);
  }

  public static int compareAndExchangeInt(long address, int expected, int value) {
    assert address > 0 : "no memory lies at " + address;
    return (int) INT.compareAndExchange(ALL, address & IN_BOUNDS, expected, value);
  }

  /** Copies between ranges that may overlap. */
  public static void copy(long from, long to, long length) {
    // One branch for both bounds: the JIT drops one that it has never seen taken, and starts again.
    if (((length - Long.BYTES) | (2 * Long.BYTES - length)) >= 0) {
      int rest = (int) length - Long.BYTES;
      long first = getLong(from, 0);
      long last = getLong(from, rest);
      putLong(to, 0, first);
      putLong(to, rest, last);
    } else {
      copyInBulk(from, to, length);
    }
  }

  /** As {@link #copy}, for a caller whose ranges are often long. */
  public static void copyInBulk(long from, long to, long length) {
    if (Memmove.suits(length)) {
      Memmove.copy(from, to, length);
    } else {
      // The form with layouts goes straight to the JVM's routine, with no tests of the length.
      MemorySegment.copy(ALL, JAVA_BYTE, from & IN_BOUNDS, ALL, JAVA_BYTE, to & IN_BOUNDS, length);
    }
  }
}
