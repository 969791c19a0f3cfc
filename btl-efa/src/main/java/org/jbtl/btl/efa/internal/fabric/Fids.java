package org.jbtl.btl.efa.internal.fabric;

import java.lang.foreign.Arena;
import java.util.ArrayDeque;
import org.jbtl.btl.UnavailableException;
import org.jbtl.mpool.internal.Raw;
import org.jbtl.mpool.internal.SignalGuard;

/** libfabric objects in the order in which they were opened, to be closed in the opposite one. */
final class Fids {
  private static final long OPS = Struct.FID.offsetOf("ops");
  private static final long CLOSE = Struct.FI_OPS.offsetOf("close");

  private final Libfabric library;
  private final ArrayDeque<Long> open = new ArrayDeque<>();

  Fids(Libfabric library) {
    this.library = library;
  }

  /** Returns the function that closes an object. */
  static long closerOf(long fid) {
    return Raw.getLong(Raw.getLong(fid + OPS) + CLOSE);
  }

  /** Calls a function of the form {@code (parent, attributes, &result, context)}. */
  long open(String step, NativeFunction function, long parent, long attributes)
      throws UnavailableException {
    try (Arena arena = Arena.ofConfined();
        SignalGuard _ = new SignalGuard()) {
      long out = Struct.allocate(arena);
      library.check(step, function.call(parent, attributes, out, 0));
      return keep(Raw.getLong(out));
    }
  }

  long keep(long fid) {
    open.push(fid);
    return fid;
  }

  boolean holds(long fid) {
    return open.contains(fid);
  }

  /** Closes the objects, newest first, until one refuses; returns its error, or zero. */
  int close() {
    for (; !open.isEmpty(); open.pop()) {
      long fid = open.getFirst();
      int status = (int) NativeFunction.at(closerOf(fid)).call(fid, 0, 0);
      if (status != 0) {
        return status;
      }
    }
    return 0;
  }
}
