package org.jbtl.engine.internal.coll;

import java.util.List;
import org.jbtl.mca.Parameter;
import org.jbtl.mca.ParameterGroup;

/** The thresholds at which collectives change algorithm. Every rank needs the same values. */
public final class CollectiveParameters implements ParameterGroup {
  enum Star {
    AUTO,
    ALWAYS,
    NEVER
  }

  static final Parameter<Long> SHORT_LIMIT =
      Parameter.size(
          "coll_short_limit",
          1024,
          0,
          1 << 20,
          "Longest block that is forwarded in bundles, to save messages. The same on every rank.");
  static final Parameter<Long> LONG_THRESHOLD =
      Parameter.size(
          "coll_long_threshold",
          128 * 1024,
          1,
          1L << 50,
          "Shortest data that a broadcast or reduction cuts into pieces. The same on every rank.");
  static final Parameter<Integer> DIRECT_RANKS =
      Parameter.integer(
          "coll_direct_ranks",
          8,
          1,
          1 << 16,
          "Most ranks that exchange blocks directly, all at once. The same on every rank.");
  static final Parameter<Star> STAR =
      Parameter.choice(
          "coll_star",
          Star.AUTO,
          "Whether barriers and short allreduces go through rank 0; auto does so on a host with"
              + " more ranks than processors. The same on every rank.");

  /** For the service loader. */
  public CollectiveParameters() {}

  @Override
  public String name() {
    return "coll";
  }

  @Override
  public List<Parameter<?>> parameters() {
    return List.of(SHORT_LIMIT, LONG_THRESHOLD, DIRECT_RANKS, STAR);
  }
}
