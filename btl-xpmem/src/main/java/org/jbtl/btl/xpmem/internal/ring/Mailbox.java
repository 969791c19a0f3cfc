package org.jbtl.btl.xpmem.internal.ring;

import java.io.IOException;
import java.lang.foreign.Arena;
import org.jbtl.mpool.internal.Raw;

/**
 * A view of one rank's incoming shared memory. A sender reserves its ring on its first message, so
 * memory and polling follow the peers in use.
 *
 * <pre>
 *   0  closed: set by the owner
 *     8  sleeper: the {@link WakeUpPipe} of an owner that waits, which a sender takes and wakes
 *  16  openers: counts the peers that have opened the {@link NamedFile}
 * 128  doorbell: counts new rings
 * 256  one word for each sender on the host: set when its ring is ready
 *      (to the next 64 KiB) one {@link RingLayout} for each sender, each rounded up likewise
 * </pre>
 */
public final class Mailbox {
  /** Changes with this layout or the ring's. */
  public static final int VERSION = 8;

  private static final int CLOSED = 0;
  private static final int SLEEPER = 8;
  private static final int OPENERS = 16;
  private static final int DOORBELL = 128;
  private static final int ARRIVALS = 256;
  private static final int LARGEST_PAGE = 64 * 1024;
  private static final int MESSAGES_PER_LOOK = 512;

  private final SharedFile.Handle file;
  private final int senders;
  private final int ringCapacity;
  private final long control;
  private int untilLook;

  /** Maps the control words until {@code arena} is closed; the owner reserves them. */
  public Mailbox(SharedFile.Handle file, int senders, int ringCapacity, boolean owner, Arena arena)
      throws IOException {
    this.file = file;
    this.senders = senders;
    this.ringCapacity = ringCapacity;
    this.control = file.map(0, controlBytes(senders), owner, arena);
  }

  /** Returns the length of the sparse file. */
  public static long bytes(int senders, int ringCapacity) {
    return ringOffset(senders, ringCapacity, senders);
  }

  /** For a sender: reserves its ring and tells the owner. */
  public RingWriter openRing(int sender, Trays trays, Arena arena) throws IOException {
    RingWriter ring = new RingWriter(mapRing(sender, true, arena), ringCapacity, trays);
    Raw.putLongRelease(arrival(sender), 1);
    Raw.getAndAddLong(control + DOORBELL, 1);
    return ring;
  }

  /** For the owner: returns a number that changes whenever a sender has opened a ring. */
  public long doorbell() {
    return Raw.getLongAcquire(control + DOORBELL);
  }

  /** For the owner: returns true once for each ring that {@code sender} has opened. */
  public boolean takeArrival(int sender) {
    return Raw.getLongAcquire(arrival(sender)) != 0 && Raw.getAndSetLong(arrival(sender), 0) != 0;
  }

  /** For the owner: maps a ring that has arrived. */
  public RingReader readRing(int sender, Trays trays, Arena arena) throws IOException {
    return new RingReader(mapRing(sender, false, arena), ringCapacity, trays);
  }

  /** For the owner: asks to be woken, and returns whether it had asked already. */
  public boolean arm(long pipe) {
    return Raw.getAndSetLong(control + SLEEPER, pipe) != 0;
  }

  /** For a sender, after each message. With no fence, it may miss an owner that is just arming. */
  public void wakeOwner() {
    // One branch, taken now and then: were it never, the JIT would compile every send again later.
    if ((Raw.getLong(control, SLEEPER) | (--untilLook >> 31)) != 0) {
      lookForSleeper();
    }
  }

  public void countOpener() {
    Raw.getAndAddLong(control + OPENERS, 1);
  }

  public long openers() {
    return Raw.getLongAcquire(control + OPENERS);
  }

  public void markClosed() {
    Raw.putLongRelease(control + CLOSED, 1);
  }

  public boolean isClosed() {
    return Raw.getLongAcquire(control + CLOSED) != 0;
  }

  private void lookForSleeper() {
    untilLook = MESSAGES_PER_LOOK;
    if (Raw.getLong(control, SLEEPER) != 0) {
      takeSleeper();
    }
  }

  private void takeSleeper() {
    long pipe = Raw.getAndSetLong(control + SLEEPER, 0);
    if (pipe != 0) {
      WakeUpPipe.wake(file.pid(), pipe);
    }
  }

  private long mapRing(int sender, boolean reserve, Arena arena) throws IOException {
    long offset = ringOffset(senders, ringCapacity, sender);
    return file.map(offset, RingLayout.bytes(ringCapacity), reserve, arena);
  }

  private long arrival(int sender) {
    return control + controlBytes(sender);
  }

  private static long controlBytes(int senders) {
    return ARRIVALS + (long) Long.BYTES * senders;
  }

  private static long ringOffset(int senders, int ringCapacity, int sender) {
    return pages(controlBytes(senders)) + sender * pages(RingLayout.bytes(ringCapacity));
  }

  private static long pages(long bytes) {
    return (bytes + LARGEST_PAGE - 1) & -LARGEST_PAGE;
  }
}
