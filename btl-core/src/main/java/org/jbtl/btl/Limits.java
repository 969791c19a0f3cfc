package org.jbtl.btl;

/**
 * What a module can carry and how it ranks against others. Sizes are in bytes and count everything
 * that the layer above passes, its own headers included.
 *
 * @param inline the longest message that is worth sending whole, with no pipelining
 * @param eager the longest data that the layer above should send before a receiver asks for it
 * @param rendezvous how much data should go ahead with the announcement of a longer message
 * @param maxSend the longest message
 * @param pipelineFragment the message length at which a long stream overlaps best
 * @param rmaThreshold the length from which put or get beats messages, for most native memory
 * @param maxRma the longest put or get that the driver takes at once; longer ones are split
 * @param exclusivity among the modules that reach a peer, the highest wins
 * @param latency in nanoseconds; among equally exclusive modules, the lowest wins
 * @param bandwidth in Mbit/s; among modules equal so far, the highest wins
 */
public record Limits(
    int inline,
    int eager,
    int rendezvous,
    int maxSend,
    int pipelineFragment,
    long rmaThreshold,
    long maxRma,
    int exclusivity,
    int latency,
    int bandwidth) {
  /** No module's {@link #inline}, {@link #maxSend} or {@link #pipelineFragment} is below this. */
  public static final int MIN_SEND = 256;

  /**
   * Components at least this exclusive are opened first, and the others only if some pair of ranks
   * is left unconnected.
   */
  public static final int HIGH_EXCLUSIVITY = 65536;

  /** Checks the sizes, and lowers those that cannot exceed {@code maxSend}. */
  public Limits {
    if (Math.min(maxSend, Math.min(inline, pipelineFragment)) < MIN_SEND) {
      throw new IllegalArgumentException(
          "inline, maxSend and pipelineFragment must be at least "
              + MIN_SEND
              + " bytes, not "
              + inline
              + ", "
              + maxSend
              + " and "
              + pipelineFragment);
    }
    inline = Math.min(inline, maxSend);
    pipelineFragment = Math.min(pipelineFragment, maxSend);
  }

  /** Returns these limits, lowered where needed to what a device or a queue can take. */
  public Limits cappedAt(long longestMessage, long longestRma) {
    return new Limits(
        inline,
        eager,
        rendezvous,
        (int) Math.min(maxSend, longestMessage),
        pipelineFragment,
        rmaThreshold,
        Math.min(maxRma, longestRma),
        exclusivity,
        latency,
        bandwidth);
  }
}
