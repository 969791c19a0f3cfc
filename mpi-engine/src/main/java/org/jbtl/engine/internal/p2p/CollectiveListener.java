package org.jbtl.engine.internal.p2p;

/** What the collectives want to hear from the point-to-point layer. */
public interface CollectiveListener {
  /** Runs inside a transport's handler, so it starts nothing. */
  void onNotice(Notice notice);

  /** Runs inside progress but outside the transports, at most every 10 ms. */
  void onTick();

  /** Returns whether ticks must keep coming at their usual pace. */
  boolean needsTicks();
}
