package org.jbtl.btl.internal.rma;

import org.jbtl.btl.BtlException;
import org.jbtl.btl.Completion;
import org.jbtl.btl.Endpoint;
import org.jbtl.btl.Fragment;
import org.jbtl.btl.MessageHandler;
import org.jbtl.btl.Registration;
import org.jbtl.btl.Transfer;
import org.jbtl.mpool.Access;
import org.jbtl.mpool.Span;
import org.jspecify.annotations.Nullable;

/** What RMA over messages needs of a module beyond its public contract. */
public interface RmaHost {
  void setHandler(int tag, MessageHandler handler);

  /** Has the module's progress call {@link RmaProtocols#pump}. */
  void scheduleWork();

  RmaChannel channelOf(Endpoint endpoint);

  /** As {@link Endpoint#claim}, for the core's tags. */
  @Nullable Span claim(Endpoint endpoint, int tag, int length);

  /**
   * Sends a fragment whose body lies in {@code lender}'s memory, or else in the initiator's own.
   */
  void send(
      Endpoint endpoint,
      int tag,
      Fragment fragment,
      @Nullable Registration lender,
      Completion done);

  /** Returns whether fragments are queued, which a claim must not overtake. */
  boolean isObstructed(Endpoint endpoint);

  long messagesSent(Endpoint endpoint);

  void deliverData(Endpoint endpoint, long data);

  /** Returns the registration that a key opens, if it allows this access. */
  @Nullable Registration verify(int slot, long secret, long offset, long length, Access needed);

  boolean isOpen(Registration registration);

  /**
   * Notes that the transport uses the memory, so that closing it calls {@link RmaProtocols#recall}.
   */
  void noteLent(Registration registration);

  /** Has the rest of the body that is being placed go to {@code scratch}. */
  void divertPlacement(Endpoint endpoint, Span scratch);

  /** Points the unfinished fragments that were sent from a registration's memory at copies. */
  void copyBodies(Endpoint endpoint, Registration lender);

  /** Takes a flush as an operation of the endpoint, or completes it with that one's failure. */
  boolean accept(Transfer flush, Completion done);

  /** Notes a flush's outcome, which {@link #finishOldestFlush} reports in its turn. */
  void holdFlush(Transfer flush, @Nullable BtlException outcome);

  /** Completes a held flush if nothing older is unfinished, and returns whether it did. */
  boolean finishOldestFlush(Endpoint endpoint);

  Completion completionOf(Transfer transfer);

  void finish(Transfer transfer, @Nullable BtlException failure);
}
