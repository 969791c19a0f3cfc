package org.jbtl.engine.internal.rma;

import java.util.Objects;
import org.jbtl.btl.BtlException;
import org.jbtl.btl.Completion;
import org.jbtl.btl.Convertor;
import org.jbtl.btl.RemoteKey;
import org.jbtl.engine.Element;
import org.jbtl.engine.MpiError;
import org.jbtl.engine.internal.Operation;
import org.jbtl.engine.internal.Staging;
import org.jbtl.engine.internal.datatype.TypeMap;
import org.jbtl.mpool.Span;
import org.jspecify.annotations.Nullable;

/**
 * One put, get or accumulate: its checked arguments, and the count of what it still waits for. It
 * returns to its pool once it is done and has been released.
 */
public final class RmaAccess extends Operation implements Completion {
  /** The data that the origin brings. */
  public final Convertor origin = new Convertor();

  /** Where what is fetched goes. */
  public final Convertor result = new Convertor();

  final Staging staging = new Staging();
  final Staging operands = new Staging();

  // The bytes in the target's memory: items of a type, from an offset in what the key opens.
  final RemoteKey key = new RemoteKey();
  TypeMap type = TypeMap.BYTES;
  Element held = Element.BYTE;
  long offset;
  long bytes;

  /** The displacement at which the key's memory is attached to a dynamic window. */
  long region;

  /** What replies name it by, while it awaits some. */
  long id = RmaWire.NO_ACCESS;

  int repliesAwaited;

  /** Fetched data that is still to be unpacked into {@link #result}. */
  @Nullable Span landing;

  private final WindowService service;
  private @Nullable Target target;
  private @Nullable MpiError problem;
  private int unfinished;
  private boolean released;

  RmaAccess(WindowService service) {
    this.service = service;
  }

  @Override
  public void release() {
    released = true;
    if (unfinished == 0) {
      origin.clear();
      result.clear();
      staging.trim();
      landing = null;
      restart();
      released = false;
      service.recycle(this);
    }
  }

  @Override
  public String describe() {
    return "a one-sided access of " + bytes + " bytes to " + target().endpoint;
  }

  @Override
  public void onComplete(@Nullable BtlException failure) {
    endPart(failure == null ? null : MpiError.from(failure));
  }

  Target target() {
    return Objects.requireNonNull(target);
  }

  RmaAccess locate(Target at, RemoteKey opens, long from, TypeMap items, long length) {
    target = at;
    key.set(opens);
    offset = from;
    type = items;
    region = 0;
    bytes = length;
    return this;
  }

  /** Counts a transfer or a reply to wait for, or the caller's own work of starting those. */
  void beginPart() {
    if (unfinished++ == 0) {
      target().unfinished++;
    }
  }

  void endPart(@Nullable MpiError failure) {
    problem = problem == null ? failure : problem;
    if (--unfinished == 0) {
      conclude();
    }
  }

  private void conclude() {
    Target at = target();
    at.unfinished--;
    if (equals(at.atomic)) {
      at.atomic = null;
    }
    Span fetched = landing;
    landing = null;
    try {
      if (fetched != null && problem == null) {
        result.unpack(fetched, 0, bytes);
      }
    } catch (IllegalStateException refusedByDevice) {
      problem = MpiError.from(refusedByDevice);
    }
    origin.memory().release();
    result.memory().release();
    if (problem == null) {
      finish();
    } else {
      at.failure = Objects.requireNonNullElse(at.failure, problem);
      fail(problem);
      problem = null;
    }
    if (released) {
      release();
    }
  }
}
