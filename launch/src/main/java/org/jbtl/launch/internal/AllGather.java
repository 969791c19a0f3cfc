package org.jbtl.launch.internal;

import java.io.IOException;
import java.util.Arrays;
import java.util.List;
import org.jbtl.mpool.internal.Uninterruptible;
import org.jspecify.annotations.Nullable;

/** Where a launcher collects one contribution from each rank, round after round. Thread-safe. */
public final class AllGather {
  private final byte[] @Nullable [] contributions;
  private int arrived;
  private long round;
  private List<byte[]> lastResult = List.of();
  private @Nullable String brokenBy;

  public AllGather(int size) {
    contributions = new byte[size][];
  }

  /**
   * Waits for every rank's contribution, and returns them all in arrays that the ranks share.
   *
   * @throws IOException if the round can never complete, with the reason
   */
  @SuppressWarnings("NullAway") // A complete round has no null contribution.
  public synchronized List<byte[]> exchange(int rank, byte[] mine) throws IOException {
    if (brokenBy != null) {
      throw new IOException(brokenBy);
    }
    long myRound = round;
    contributions[rank] = mine;
    if (++arrived == contributions.length) {
      lastResult = List.of(contributions);
      Arrays.fill(contributions, null);
      arrived = 0;
      round++;
      notifyAll();
    }
    boolean interrupted = false;
    while (round == myRound && brokenBy == null) {
      try {
        wait();
      } catch (InterruptedException e) {
        interrupted = true;
      }
    }
    Uninterruptible.restore(interrupted);
    if (round == myRound) {
      throw new IOException(brokenBy);
    }
    return lastResult;
  }

  /** Fails the round in progress and all later ones. The first reason given is kept. */
  public synchronized void breakUp(String reason) {
    if (brokenBy == null) {
      brokenBy = reason;
      notifyAll();
    }
  }
}
