package org.jbtl.mpi.internal.p2p;

import java.util.ArrayList;
import java.util.List;
import org.jbtl.btl.Convertor;
import org.jbtl.mpi.internal.Engine;
import org.jbtl.mpi.internal.ErrorClass;
import org.jbtl.mpi.internal.MpiError;
import org.jbtl.mpool.Span;
import org.jspecify.annotations.Nullable;

/** The buffer that a program attaches for buffered sends, and the messages that lie in it. */
public final class SendBuffer {
  private record Tenant(long offset, long length, Send send) {}

  private final Engine engine;
  private final List<Tenant> tenants = new ArrayList<>();
  private byte @Nullable [] buffer;
  private int survivorsOfLastSweep;

  /** Why the first send that failed did, which only {@link #detach} can tell the program. */
  private @Nullable MpiError failure;

  public SendBuffer(Engine engine) {
    this.engine = engine;
  }

  public void attach(byte[] bytes) {
    if (buffer != null) {
      throw ErrorClass.BUFFER.error("a buffer is already attached");
    }
    buffer = bytes;
  }

  /** Waits until the buffer's messages have left, and returns it, or null if there was none. */
  public byte @Nullable [] detach() {
    byte[] detached = buffer;
    buffer = null;
    while (!tenants.isEmpty()) {
      Send send = tenants.removeLast().send;
      engine.awaitQuietly(send);
      vacate(send);
    }
    MpiError first = failure;
    failure = null;
    if (first != null) {
      throw new MpiError(
          first.errorClass(), "a buffered send failed: " + first.getMessage(), first);
    }
    return detached;
  }

  /** Starts a send of a copy of {@code data}. */
  void send(Channel channel, Convertor data, int destination, int tag) {
    long length = data.size();
    int index = findGap(length);
    if (index < 0) {
      data = new Convertor().prepareLike(data); // progress may reuse the caller's
      engine.progress();
      index = findGap(length);
    }
    // Flow control must not take room that would be free without it.
    for (Send held; index < 0 && (held = firstHeldBack()) != null; index = findGap(length)) {
      held.awaitDeparture();
    }
    if (index < 0 || buffer == null) {
      throw ErrorClass.BUFFER.error(
          "a buffered send of "
              + length
              + " bytes finds "
              + (buffer == null
                  ? "no attached buffer"
                  : "no room in the attached buffer of "
                      + buffer.length
                      + " bytes, which holds "
                      + tenants.size()
                      + " messages"));
    }
    long offset = endOf(index - 1);
    Send send = channel.newSend();
    data.pack(Span.of(buffer), offset, length);
    send.data().prepare(buffer, offset, length);
    tenants.add(index, new Tenant(offset, length, send));
    channel.start(send, destination, tag, false);
    MpiError refusal = send.error();
    if (refusal != null) {
      tenants.removeIf(tenant -> tenant.send.equals(send));
      throw refusal;
    }
  }

  private @Nullable Send firstHeldBack() {
    for (Tenant tenant : tenants) {
      if (tenant.send.isHeldBack()) {
        return tenant.send;
      }
    }
    return null;
  }

  /** Returns whether the send is over, noting its error. */
  private boolean vacate(Send send) {
    if (failure == null) {
      failure = send.error();
    }
    return send.isDone();
  }

  /**
   * Returns the place in the list, which is sorted by offset, before which there is room; or -1.
   */
  private int findGap(long length) {
    // A sweep for every message would make a long run of waiting messages quadratic.
    int last = tenants.size() - 1;
    if (buffer != null
        && last < 2 * survivorsOfLastSweep
        && buffer.length - endOf(last) >= length) {
      return tenants.size();
    }
    tenants.removeIf(tenant -> vacate(tenant.send));
    survivorsOfLastSweep = tenants.size();
    for (int i = tenants.size(); buffer != null && i >= 0; i--) {
      long next = i == tenants.size() ? buffer.length : tenants.get(i).offset;
      if (next - endOf(i - 1) >= length) {
        return i;
      }
    }
    return -1;
  }

  private long endOf(int index) {
    return index < 0 ? 0 : tenants.get(index).offset + tenants.get(index).length;
  }
}
