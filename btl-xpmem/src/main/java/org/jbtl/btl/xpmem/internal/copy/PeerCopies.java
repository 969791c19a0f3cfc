package org.jbtl.btl.xpmem.internal.copy;

import java.io.IOException;
import org.jbtl.btl.BtlException;
import org.jbtl.btl.RemoteKey;
import org.jbtl.btl.Transfer;
import org.jbtl.mpool.Span;
import org.jspecify.annotations.Nullable;

/** An endpoint's side of put and get: its own transfers, and its help with the peer's. */
public final class PeerCopies implements AutoCloseable {
  private final SingleCopy home;
  private final CopyEndpoint copies;
  private final PeerMemory memory;
  private final Initiator initiator;
  private final Helper helper;

  /** By the logarithm of a message's length. */
  private final @Nullable CopyTrials[] trials = new CopyTrials[Long.SIZE];

  boolean listed;

  /** Maps the peer's directory, which fails if the peer has gone. */
  public PeerCopies(SingleCopy home, CopyEndpoint copies) throws IOException {
    Directory theirs = home.directoryOf(copies);
    this.home = home;
    this.copies = copies;
    boolean lower = isLower();
    memory = new PeerMemory(home, copies, theirs);
    initiator = new Initiator(home, copies, theirs, memory, lower);
    helper = new Helper(copies, memory, theirs.claims(home.ownPlace), lower);
  }

  /**
   * Tries the mechanism that is forced.
   *
   * @throws org.jbtl.mca.ParameterException if the peer offers it, and it does not reach the peer
   */
  public void checkForcedMechanism() {
    if (!memory.reaches(home.choice == Choice.MAPPED, new Span()) && memory.failure() != null) {
      throw Probes.refusal(home.job.parameters(), copies.endpoint() + ": " + memory.failure());
    }
  }

  /** Takes a transfer, or returns false if it needs messages. */
  public boolean start(Transfer transfer) {
    boolean taken = initiator.start(transfer);
    home.schedule(this);
    return taken;
  }

  /** See {@link CopyTrials}. A mechanism that is forced has no rival. */
  public boolean prefersMessages(long length, int arrivals) {
    int size = Long.numberOfLeadingZeros(length | 1);
    CopyTrials ofSize = trials[size];
    if (ofSize == null) {
      ofSize = new CopyTrials(isLower());
      trials[size] = ofSize;
    }
    return !home.isForced() && ofSize.choose(length, arrivals, System.nanoTime());
  }

  /** Returns where the peer's pool memory lies here, or 0. */
  public long mappedAddress(RemoteKey key) {
    return memory.mappedAddress(key);
  }

  /** Answers the {@link HelpRequest} at an address in the ring. */
  public void help(long request, int requestBytes) {
    helper.accept(request, requestBytes);
    home.schedule(this);
  }

  @Override
  public void close() {
    stop();
    memory.close();
  }

  boolean hasWork() {
    return initiator.hasWork() || helper.hasWork();
  }

  int advance() {
    if (copies.endpoint().failure() != null) {
      stop();
    }
    return (helper.hasWork() ? helper.advance() : 0) + initiator.advance();
  }

  private boolean isLower() {
    return home.ownPlace < copies.place();
  }

  private void stop() {
    BtlException failure = copies.endpoint().failure();
    helper.abandon();
    initiator.abandon(failure == null || failure.reason() != BtlException.Reason.PEER_LOST);
  }
}
