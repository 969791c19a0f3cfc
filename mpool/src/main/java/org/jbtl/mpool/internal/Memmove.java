package org.jbtl.mpool.internal;

import static java.lang.foreign.ValueLayout.ADDRESS;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemoryLayout;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.MethodHandle;
import java.util.Objects;

/**
 * Long copies by the C library. On x86 it replaces whole cache lines without fetching them, where
 * the JVM's vector loop waits for each line that another core holds: up to three times as long.
 *
 * <p>Linking costs as much as copying some hundreds of megabytes, so it waits until a program has
 * done that, and happens on a thread of its own. A page that has vanished crashes the process here,
 * where the JVM's copy would throw.
 */
public final class Memmove {
  /** Up to about here the C library has a vector loop too. */
  public static final int LEAST_BYTES = 2048;

  /** Threads race for it, which at worst links twice or a little later. */
  private static long bytesUntilLinking = 256L << 20;

  private static boolean inUse;
  private static boolean forgone;

  private static final class Handles {
    static final MethodHandle NATIVE = downcall(JAVA_LONG, JAVA_LONG);
    static final MethodHandle FROM_ARRAY = downcall(JAVA_LONG, ADDRESS);
    static final MethodHandle TO_ARRAY = downcall(ADDRESS, JAVA_LONG);

    private static MethodHandle downcall(MemoryLayout to, MemoryLayout from) {
      Linker linker = Linker.nativeLinker();
      return linker.downcallHandle(
          linker.defaultLookup().findOrThrow("memmove"),
          FunctionDescriptor.ofVoid(to, from, JAVA_LONG),
          Linker.Option.critical(true));
    }
  }

  private Memmove() {}

  /** Links now, on this thread. */
  public static void link() {
    copy(0, 0, 0);
    read(new byte[0], 0, 0, 0);
    write(new byte[0], 0, 0, 0);
    synchronized (Memmove.class) {
      inUse = !forgone;
    }
  }

  /**
   * Leaves all copies of this process to the JVM, for a transport that maps uncached memory: there,
   * {@code rep movsb} moves one byte at a time.
   */
  public static synchronized void forgo() {
    forgone = true;
    inUse = false;
    bytesUntilLinking = 0;
  }

  /**
   * Returns whether a copy of this length, which the caller is about to make, is best made here.
   */
  public static boolean suits(long bytes) {
    return bytes >= LEAST_BYTES && (inUse || countTowardsLinking(bytes));
  }

  static void copy(long from, long to, long bytes) {
    try {
      Handles.NATIVE.invokeExact(to, from, bytes);
    } catch (Throwable e) {
      throw unchecked(e);
    }
  }

  /** Copies from any primitive array but a {@code boolean[]}; {@code at} counts bytes. */
  static void read(Object array, long at, long bytes, long to) {
    try {
      Handles.FROM_ARRAY.invokeExact(to, tail(array, at, bytes), bytes);
    } catch (Throwable e) {
      throw unchecked(e);
    }
  }

  /** The reverse of {@link #read}. */
  static void write(Object array, long at, long bytes, long from) {
    try {
      Handles.TO_ARRAY.invokeExact(tail(array, at, bytes), from, bytes);
    } catch (Throwable e) {
      throw unchecked(e);
    }
  }

  private static MemorySegment tail(Object array, long at, long bytes) {
    MemorySegment tail = ArrayTails.of(array, at);
    Objects.checkFromIndexSize(0, bytes, tail.byteSize());
    return tail;
  }

  private static boolean countTowardsLinking(long bytes) {
    long left = bytesUntilLinking;
    bytesUntilLinking = left - bytes;
    if (left > 0 && left <= bytes) {
      Thread.ofPlatform().daemon().name("jbtl-linker").start(Memmove::link);
    }
    return false;
  }

  private static RuntimeException unchecked(Throwable thrown) {
    if (thrown instanceof Error error) {
      throw error;
    }
    return (RuntimeException) thrown;
  }
}
