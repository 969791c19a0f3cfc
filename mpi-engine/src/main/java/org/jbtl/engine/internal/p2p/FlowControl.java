package org.jbtl.engine.internal.p2p;

import org.jbtl.engine.ErrorClass;
import org.jbtl.engine.MpiError;

/**
 * The credit that limits eager messages to and from one peer.
 *
 * <p>A sender without credit waits, and says so. A receiver that is taking its messages pays it
 * back at that pace. One that takes none may need a message that is being held back, so it grants
 * an overdraft, which later receives repay. Once it has none to give, the sender sends envelopes
 * alone, as it does for long messages, which is all that a program needs if it does not count on
 * buffering.
 */
final class FlowControl {
  /** What a waiting message is reckoned to cost beyond its data. */
  private static final int ENVELOPE_COST = 192;

  /**
   * Credit goes back in batches that double up to a share of the window. Few batches disturb few
   * messages, and early ones show the JIT this path before it compiles the receive without it.
   */
  private static final int FIRST_BATCH = 32 << 10;

  private static final int BATCHES_PER_WINDOW = 4;
  private static final int IDLE_TICKS_BEFORE_OVERDRAFT = 2;
  private static final int KIB = 1024;

  private final Lane lane;
  private final FlowBudget budget;

  // As a sender.
  private long credit;
  private int peerWindowKib;
  private long refundsReceived;
  private boolean starvationReported;
  private boolean peerExhausted;

  // As a receiver.
  private long owed;
  private long batch = FIRST_BATCH;
  private long overdraft;
  private long refundsSent;
  private boolean peerStarved;
  private boolean exhaustionReported;
  private long balanceAtTick;
  private int idleTicks;
  private long idleSince;

  FlowControl(Lane lane, FlowBudget budget) {
    this.lane = lane;
    this.budget = budget;
    credit = budget.window;
    peerWindowKib = windowKib();
  }

  boolean hasCredit() {
    return credit > 0;
  }

  /** Returns whether the peer has said that it has no more credit to give. */
  boolean isPeerExhausted() {
    return peerExhausted;
  }

  void onExhausted() {
    peerExhausted = true;
  }

  void spend(long length) {
    credit -= length + ENVELOPE_COST;
  }

  /** Tells the peer that a send waits for credit, unless it knows. */
  void reportStarvation() {
    starvationReported = starvationReported || lane.signal(Wire.STARVED, 0, refundsReceived);
  }

  /** The peer's batches suit its own window, so that replaces the one assumed so far. */
  void onRefund(long bytes, int statedWindowKib) {
    credit += bytes + ((long) statedWindowKib - peerWindowKib) * KIB;
    peerWindowKib = statedWindowKib;
    refundsReceived++;
    peerExhausted = false;
    starvationReported = false;
  }

  /** Returns the error for the sends that wait. The next one to wait asks again. */
  MpiError onOverflow(long peerLimit) {
    starvationReported = false;
    return ErrorClass.NO_MEM.error(
        lane.endpoint.peer()
            + " is out of memory for messages that it has not received, at "
            + peerLimit
            + " bytes: receive them sooner, or raise mpi_flow_limit or its heap");
  }

  /** Notes that an eager message no longer takes memory here. */
  void consumed(long length) {
    consumed(length, 1);
  }

  void consumed(long bytes, int messages) {
    owed += bytes + (long) messages * ENVELOPE_COST;
    if (owed >= batch) {
      returnCredit();
    }
  }

  boolean owesBatch() {
    return owed >= batch;
  }

  void returnCredit() {
    long repaid = Math.min(overdraft, owed);
    lend(-repaid);
    owed -= repaid;
    if (owed == 0 || refund(0)) {
      batch = Math.min(2 * batch, budget.window / BATCHES_PER_WINDOW);
    } else {
      lane.noteBacklog();
    }
  }

  /** Takes the peer's report, which means nothing if a refund has crossed it. */
  void onStarved(long refundsSeen) {
    peerStarved = refundsSeen == refundsSent;
    exhaustionReported = false;
    idleTicks = 0;
  }

  /**
   * Helps a starved peer if this rank has stopped taking its messages; returns whether it waits on.
   */
  boolean relieve(long now, boolean programWaits) {
    if (!peerStarved || lane.endpoint.failure() != null) {
      return false;
    }
    if (idleTicks++ == 0 || balanceAtTick != balance()) {
      balanceAtTick = balance();
      idleTicks = 1;
      idleSince = now;
    } else if (idleTicks > IDLE_TICKS_BEFORE_OVERDRAFT) {
      long grant = Math.min(Math.max(budget.window, overdraft / 4), budget.limit - budget.lent);
      if (grant + owed > 0) {
        refund(grant);
      } else if (!exhaustionReported) {
        exhaustionReported = lane.signal(Wire.EXHAUSTED, 0, 0);
      } else if (!programWaits) {
        idleSince = now;
      } else if (hasTimedOut(now)) {
        peerStarved = !lane.signal(Wire.OVERFLOW, 0, budget.limit);
      }
    }
    return peerStarved;
  }

  /** Returns a number that changes whenever one of the peer's messages is received. */
  private long balance() {
    return overdraft - owed + (exhaustionReported ? lane.unexpected : 0);
  }

  /** A rank that seldom polls has not been waiting, so the ticks must add up to the time too. */
  private boolean hasTimedOut(long now) {
    return budget.timeoutNanos > 0
        && Math.min(now - idleSince, 4 * MessageLayer.TICK_NANOS * idleTicks) > budget.timeoutNanos;
  }

  private boolean refund(long grant) {
    if (!lane.signal(Wire.CREDIT, windowKib(), owed + grant)) {
      return false;
    }
    lend(grant);
    owed = 0;
    refundsSent++;
    peerStarved = false;
    return true;
  }

  private void lend(long bytes) {
    overdraft += bytes;
    budget.lent += bytes;
  }

  private int windowKib() {
    return (int) (budget.window / KIB);
  }
}
