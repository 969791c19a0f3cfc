package org.jbtl.engine.internal.p2p;

/**
 * The way of one step of a collective to its peer, on which a short message needs no operation.
 * Tags are the numbers of calls.
 */
public final class Route {
  private Channel channel;
  private Lane lane;
  private int peer;
  private int signature;
  private int signedRank;

  public Route(Channel on, int rank, int callSignature) {
    channel = on;
    lane = on.lane(rank);
    point(on, rank, callSignature);
  }

  public void point(Channel on, int rank, int callSignature) {
    Lane via = on.lane(rank);
    if (!via.equals(lane) || !on.equals(channel)) {
      channel = on; // only on change, to skip the collector's write barrier
      lane = via;
    }
    peer = rank;
    signature = callSignature;
    signedRank = Wire.signed(on.rank, callSignature);
  }

  public Channel channel() {
    return channel;
  }

  public int peer() {
    return peer;
  }

  /** Returns the address for data that {@link #commit} then sends, or 0 if it needs a send. */
  public long claim(int tag, int length) {
    return lane.tryClaimInline(channel.context, signedRank, tag, length);
  }

  public void commit(long length) {
    lane.commitInline(length, false);
  }

  /**
   * Waits as {@link Channel#awaitNext} does. Returns the address of data that {@link #take} then
   * gives up, or 0 if it needs a receive.
   */
  public long await(int tag, long length) {
    return channel.awaitNext(lane, peer, tag, signature, length) == length ? channel.nextData() : 0;
  }

  public void take(long length) {
    channel.takeNext(lane, peer, length);
  }
}
