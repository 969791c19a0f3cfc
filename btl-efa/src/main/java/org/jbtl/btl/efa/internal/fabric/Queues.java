package org.jbtl.btl.efa.internal.fabric;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import org.jbtl.mpool.internal.Raw;
import org.jspecify.annotations.Nullable;

/**
 * An endpoint's completion queue, read in batches and walked as a cursor, and its event queue. One
 * thread uses them at a time.
 */
public final class Queues {
  /**
   * What a queue reported.
   *
   * @param context that of the failed operation, or zero if the provider names none
   * @param code a positive libfabric error number
   * @param text the same for a user, with the provider's own number and words
   */
  public record Fault(long context, int code, String text) {}

  private static final int BATCH = 32;
  private static final long ENTRY_BYTES = Struct.FI_CQ_DATA_ENTRY.layout().byteSize();
  private static final long CONTEXT = Struct.FI_CQ_DATA_ENTRY.offsetOf("op_context");
  private static final long FLAGS = Struct.FI_CQ_DATA_ENTRY.offsetOf("flags");
  private static final long LENGTH = Struct.FI_CQ_DATA_ENTRY.offsetOf("len");
  private static final long DATA = Struct.FI_CQ_DATA_ENTRY.offsetOf("data");

  private final Libfabric library;
  private final long completions;
  private final long events;
  private final NativeFunction readCompletions;
  private final NativeFunction readEvent;
  private final MemorySegment batch = Arena.ofAuto().allocate(BATCH * ENTRY_BYTES, 64);
  private final MemorySegment scratch = Arena.ofAuto().allocate(Struct.ROOM, Long.BYTES);
  private final long first = batch.address();
  private long entry;
  private long next;
  private long end;

  Queues(Libfabric library, long completions, long events) {
    this.library = library;
    this.completions = completions;
    this.events = events;
    readCompletions = Struct.FI_OPS_CQ.function(Struct.FID_CQ.get(completions, "ops"), "read");
    readEvent = Struct.FI_OPS_EQ.function(Struct.FID_EQ.get(events, "ops"), "read");
  }

  /**
   * Lets the provider work and fetches a batch, unless some of the last one is left. Returns false
   * if there is a {@link #completionFault} instead.
   */
  public boolean fetch() {
    if (next < end) {
      return true;
    }
    long count = readCompletions.call(completions, first, BATCH);
    if (count > 0) {
      next = first;
      end = first + count * ENTRY_BYTES;
    }
    return count >= 0 || count == -Fi.EAGAIN;
  }

  /** Moves to the batch's next completion; false when there is none. */
  public boolean advance() {
    if (next >= end) {
      return false;
    }
    entry = next;
    next += ENTRY_BYTES;
    return true;
  }

  public long context() {
    return Raw.getLong(entry + CONTEXT);
  }

  public long flags() {
    return Raw.getLong(entry + FLAGS);
  }

  public long length() {
    return Raw.getLong(entry + LENGTH);
  }

  public long data() {
    return Raw.getLong(entry + DATA);
  }

  /** Takes the error at the head of the completion queue. */
  public Fault completionFault() {
    NativeFunction read =
        Struct.FI_OPS_CQ.function(Struct.FID_CQ.get(completions, "ops"), "readerr");
    return fault(
        read,
        Struct.FI_OPS_CQ.function(Struct.FID_CQ.get(completions, "ops"), "strerror"),
        completions,
        Struct.FI_CQ_ERR_ENTRY,
        "op_context");
  }

  /** Takes one entry of the event queue, and returns it if it is an error. */
  public @Nullable Fault eventFault() {
    long type = scratch.address();
    if (readEvent.call(events, type, type + Long.BYTES, Struct.ROOM - Long.BYTES, 0, 0)
        != -Fi.EAVAIL) {
      return null;
    }
    NativeFunction read = Struct.FI_OPS_EQ.function(Struct.FID_EQ.get(events, "ops"), "readerr");
    return fault(
        read,
        Struct.FI_OPS_EQ.function(Struct.FID_EQ.get(events, "ops"), "strerror"),
        events,
        Struct.FI_EQ_ERR_ENTRY,
        "context");
  }

  private Fault fault(
      NativeFunction read, NativeFunction explain, long queue, Struct type, String context) {
    long error = scratch.fill((byte) 0).address();
    long status = read.call(queue, error, 0);
    if (status < 0) {
      return new Fault(0, (int) -status, "cannot read a queue: " + library.describe(status));
    }
    int code = (int) Math.abs(type.get(error, "err"));
    long number = type.get(error, "prov_errno");
    long text = error + Struct.ROOM / 2;
    long explained =
        explain.call(queue, number, type.get(error, "err_data"), text, Struct.ROOM / 2 - 1, 0);
    return new Fault(
        type.get(error, context),
        code,
        library.describe(code)
            + ", provider error "
            + number
            + (explained == 0 || number == 0 ? "" : ": " + Raw.ALL.getString(explained)));
  }
}
