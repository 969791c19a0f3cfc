package org.jbtl.engine.internal.p2p;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicReference;
import org.jbtl.btl.Convertor;
import org.jbtl.engine.ErrorClass;
import org.jbtl.engine.MpiError;
import org.jbtl.engine.internal.Operation;
import org.jbtl.engine.internal.Worker;
import org.jspecify.annotations.Nullable;

/**
 * The buffer that a program attaches for buffered sends, and the messages that lie in it. All
 * workers share it; its monitor is never held while waiting.
 */
public final class SendBuffer {
  /** A message's place, which it keeps until its send tells it that it is over. */
  private final class Extent implements Operation.Observer {
    final byte[] memory;
    final long offset;
    final long length;
    final Send send;
    volatile boolean started;
    volatile boolean free;

    Extent(byte[] memory, long offset, long length, Send send) {
      this.memory = memory;
      this.offset = offset;
      this.length = length;
      this.send = send;
    }

    @Override
    public void onDone() {
      failure.compareAndSet(null, send.error());
      free = true;
    }

    /** From another worker's thread this is a hint, which is asked again. */
    boolean isHeldBack() {
      return !free && (!started || send.isHeldBack());
    }
  }

  /** Sorted by offset. */
  private final List<Extent> extents = new ArrayList<>();

  /** Why the first send that failed did, which only {@link #detach} can tell the program. */
  private final AtomicReference<@Nullable MpiError> failure = new AtomicReference<>();

  private byte @Nullable [] buffer;
  private int survivorsOfLastSweep;

  public synchronized void attach(byte[] bytes) {
    if (buffer != null) {
      throw ErrorClass.BUFFER.error("a buffer is already attached");
    }
    buffer = bytes;
  }

  /**
   * Waits on a worker until the buffer's messages have left, and returns it, or null if there was
   * none.
   */
  public byte @Nullable [] detach(Worker worker) {
    byte[] detached;
    List<Extent> leaving;
    synchronized (this) {
      detached = buffer;
      buffer = null;
      leaving = List.copyOf(extents);
      extents.clear();
    }
    for (Extent extent : leaving) {
      worker.awaitUntil(() -> extent.free, extent.send::describe);
    }
    MpiError first = failure.getAndSet(null);
    if (first != null) {
      throw new MpiError(
          first.errorClass(), "a buffered send failed: " + first.getMessage(), first);
    }
    return detached;
  }

  /** Starts a send of a copy of {@code data}. */
  void send(Channel channel, Convertor data, int destination, int tag) {
    Send send = channel.newSend();
    Extent extent = awaitRoom(channel.worker(), data.size(), send);
    try {
      data.pack(
          send.data().prepare(extent.memory, extent.offset, extent.length).memory(),
          0,
          extent.length);
      channel.start(send, destination, tag, false);
      MpiError refusal = send.error();
      if (refusal != null) {
        throw refusal;
      }
      extent.started = !send.isDone();
    } finally {
      extent.free = !extent.started;
    }
    if (extent.started) {
      send.observe(extent);
      channel.worker().expectAbsence(extent.length);
    }
  }

  private Extent awaitRoom(Worker worker, long length, Send send) {
    Extent extent = reserve(length, send);
    if (extent == null) {
      worker.progress();
      extent = reserve(length, send);
    }
    // Flow control must not take room that would be free without it.
    for (; extent == null; extent = reserve(length, send)) {
      Extent held = firstHeldBack(length);
      worker.awaitUntil(() -> !held.isHeldBack(), () -> "room for a buffered send");
    }
    return extent;
  }

  private synchronized Extent firstHeldBack(long wanted) {
    for (Extent extent : extents) {
      if (extent.free || extent.isHeldBack()) {
        return extent;
      }
    }
    throw ErrorClass.BUFFER.error(
        "a buffered send of "
            + wanted
            + " bytes finds "
            + (buffer == null
                ? "no attached buffer"
                : "no room in the attached buffer of "
                    + buffer.length
                    + " bytes, which holds "
                    + extents.size()
                    + " messages"));
  }

  private synchronized @Nullable Extent reserve(long length, Send send) {
    int index = buffer == null ? -1 : findGap(buffer.length, length);
    if (buffer == null || index < 0) {
      return null;
    }
    Extent extent = new Extent(buffer, endOf(index - 1), length, send);
    extents.add(index, extent);
    return extent;
  }

  /** Returns the place in the list before which there is room, or -1. */
  private int findGap(long capacity, long length) {
    // A sweep for every message would make a long run of waiting messages quadratic.
    int last = extents.size() - 1;
    if (last < 2 * survivorsOfLastSweep && capacity - endOf(last) >= length) {
      return extents.size();
    }
    extents.removeIf(extent -> extent.free);
    survivorsOfLastSweep = extents.size();
    for (int i = extents.size(); i >= 0; i--) {
      long next = i == extents.size() ? capacity : extents.get(i).offset;
      if (next - endOf(i - 1) >= length) {
        return i;
      }
    }
    return -1;
  }

  private long endOf(int index) {
    return index < 0 ? 0 : extents.get(index).offset + extents.get(index).length;
  }
}
