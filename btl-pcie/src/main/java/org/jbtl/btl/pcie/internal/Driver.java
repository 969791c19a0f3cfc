package org.jbtl.btl.pcie.internal;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.Set;
import org.jbtl.btl.Capability;
import org.jbtl.btl.Counters;
import org.jbtl.btl.Peer;
import org.jbtl.btl.Transfer;
import org.jbtl.btl.UnavailableException;
import org.jbtl.mpool.Access;
import org.jbtl.mpool.Span;
import org.jspecify.annotations.Nullable;

/**
 * A kind of hardware: it gives each pair of ranks two areas of memory, and moves bulk data. FIFOs,
 * keys and heartbeats are built on that. The module's thread makes every call but {@link #renew}.
 *
 * <p>When it opens, a driver {@linkplain AreaLayout#clear clears} the areas that its rank will
 * poll. They stay mapped until {@link #close}.
 */
interface Driver {
  /** The path to one peer. */
  interface PeerPath {
    /** Returns the address of the area that the peer writes and this rank polls. */
    long localArea();

    /** Returns the address of the area that this rank writes and never reads. */
    long remoteArea();

    /**
     * Opens memory that the driver {@linkplain #reaches reaches} to the peer, or returns false.
     *
     * @param index below {@link AreaLayout#GRANTS}, and not pinned now
     * @param region receives the address and the handle that the peer is to use
     */
    boolean pin(int index, Span memory, Access access, Region region);

    /** Undoes {@link #pin}, if that succeeded. */
    default void unpin(int index) {}

    /**
     * Takes a put or a get and completes it now or later, or returns false to leave it to messages.
     *
     * @param targets the remote ranges, within what the peer has pinned; valid during the call
     */
    boolean start(Transfer transfer, Region[] targets);

    /** Completes the transfers that have ended, and returns how many things it did. */
    default int poll() {
      return 0;
    }

    /** Checks deadlines. */
    default void tick(long nanoTime) {}

    /** Forgets the transfers in flight and stops touching their memory. Nothing is pinned. */
    default void close() {}
  }

  /** Returns the name that {@code btl_pcie_driver} gives it. */
  String name();

  /** Returns the layout of every area. */
  AreaLayout layout();

  /** Returns the kinds of transfer that {@link PeerPath#start} is offered. */
  Set<Capability> capabilities();

  /** Returns whether stores to a remote area may be reordered or held back, unless fenced. */
  boolean combinesWrites();

  /** Returns what a peer's driver needs in order to {@link #connect}. */
  byte[] address();

  /**
   * Proves that a peer is at the other end, without waiting. The peer's driver has opened.
   *
   * @param counters those of the module
   */
  PeerPath connect(Peer peer, byte[] address, Counters counters) throws UnavailableException;

  /** Returns whether peers could reach this memory of ours without messages. */
  boolean reaches(Span memory);

  /** Returns zeroed memory that peers reach faster than any other, or null if there is none. */
  default @Nullable MemorySegment allocate(long size, Arena arena) {
    return null;
  }

  /**
   * Keeps this rank's claim on the hardware alive; the heartbeat's thread calls it.
   *
   * @return null, or why the hardware must not be written any more
   */
  default @Nullable String renew() {
    return null;
  }

  /** Releases the hardware. Every link is closed. */
  void close();
}
