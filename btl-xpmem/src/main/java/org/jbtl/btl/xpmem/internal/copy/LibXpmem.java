package org.jbtl.btl.xpmem.internal.copy;

import com.sun.jna.Native;
import com.sun.jna.NativeLibrary;
import com.sun.jna.Pointer;
import java.io.IOException;
import org.jbtl.mpool.internal.Libc;
import org.jspecify.annotations.Nullable;

/** libxpmem, and the one segment through which this process offers its address space. */
final class LibXpmem {
  static final long FAILED = -1;

  private static final int READ_WRITE = 2;
  private static final int PERMIT_MODE = 1;
  private static final long WHOLE_ADDRESS_SPACE = -1;
  private static final long OWNER_ONLY = 0600;

  private static @Nullable NativeLibrary bound;
  private static long segment;
  private static int users;

  private LibXpmem() {}

  /** Returns the process's segment, making it if need be; pair with {@link #releaseSegment}. */
  static synchronized long acquireSegment(String library) throws IOException {
    bind(library);
    if (users == 0) {
      segment = xpmem_make(0, WHOLE_ADDRESS_SPACE, PERMIT_MODE, OWNER_ONLY);
      if (segment == FAILED) {
        throw new IOException(
            "xpmem_make failed: "
                + Libc.lastError()
                + "; load the xpmem kernel module, and make /dev/xpmem readable and writable");
      }
    }
    users++;
    return segment;
  }

  static synchronized void releaseSegment() {
    if (--users == 0) {
      xpmem_remove(segment);
    }
  }

  /** Returns a permit for a segment. The driver refuses every attach through a read-only one. */
  static long permitFor(long segmentId) throws IOException {
    long permit = xpmem_get(segmentId, READ_WRITE, PERMIT_MODE, 0);
    if (permit == FAILED) {
      throw new IOException("xpmem_get failed: " + Libc.lastError());
    }
    return permit;
  }

  private static void bind(String library) throws IOException {
    try {
      NativeLibrary wanted = NativeLibrary.getInstance(library);
      if (bound != null && entry(bound) == entry(wanted)) {
        return;
      }
      if (users > 0) {
        throw new IOException("this process already uses another libxpmem than " + library);
      }
      bound = null;
      Native.register(LibXpmem.class, wanted);
      bound = wanted;
    } catch (UnsatisfiedLinkError e) {
      throw new IOException(
          "cannot load "
              + library
              + " ("
              + String.valueOf(e.getMessage()).lines().limit(2).toList().getLast()
              + "); install XPMEM, or set "
              + CopyParameters.LIBRARY,
          e);
    }
  }

  private static long entry(NativeLibrary library) {
    return Pointer.nativeValue(library.getFunction("xpmem_make"));
  }

  static native long xpmem_make(long address, long size, int permitType, long permitValue);

  static native int xpmem_remove(long segment);

  static native long xpmem_get(long segment, int flags, int permitType, long permitValue);

  static native int xpmem_release(long permit);

  /** C passes the first two as one {@code struct xpmem_addr}, in the same two registers. */
  static native long xpmem_attach(long permit, long offset, long size, long address);

  static native int xpmem_detach(long address);
}
