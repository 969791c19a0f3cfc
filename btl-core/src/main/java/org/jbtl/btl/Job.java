package org.jbtl.btl;

import java.util.List;
import org.jbtl.bootstrap.Bootstrap;
import org.jbtl.btl.internal.Identity;
import org.jbtl.mca.Parameters;

/** Who takes part in a job, and what its ranks have in common. Immutable and thread-safe. */
public final class Job {
  /** The most ranks in a job. */
  public static final int MAX_RANKS = 1 << 16;

  private final Parameters parameters;
  private final int rank;
  private final List<Peer> peers;
  private final List<Identity> identities;
  private final byte[] secret;
  private final long id;
  private final boolean oversubscribed;

  private Job(Parameters parameters, int rank, List<Identity> identities) {
    Identity mine = identities.get(rank);
    Peer[] all = new Peer[identities.size()];
    for (int i = 0; i < all.length; i++) {
      all[i] = identities.get(i).seenFrom(mine, i);
    }
    this.parameters = parameters;
    this.rank = rank;
    this.peers = List.of(all);
    this.identities = identities;
    this.secret = identities.getFirst().secret();
    this.id = identities.getFirst().jobId();
    this.oversubscribed = mine.competesForProcessors(identities);
  }

  /**
   * Introduces the ranks to each other; every rank calls it. {@link Btl#open} does this, so only
   * code that opens modules by hand needs it.
   */
  public static Job join(Bootstrap bootstrap, Parameters parameters) {
    if (bootstrap.size() > MAX_RANKS) {
      throw new IllegalArgumentException(
          "a job of " + bootstrap.size() + " ranks exceeds the limit of " + MAX_RANKS);
    }
    return new Job(parameters, bootstrap.rank(), Identity.exchange(bootstrap));
  }

  /** Returns this rank's parameters. */
  public Parameters parameters() {
    return parameters;
  }

  /** Returns this process. */
  public Peer self() {
    return peers.get(rank);
  }

  /** Returns every process by rank, this one included. */
  public List<Peer> peers() {
    return peers;
  }

  /** Returns a random number that names the job. It is no secret. */
  public long id() {
    return id;
  }

  /** Returns a copy of 32 random bytes that only the job's ranks and its launcher have seen. */
  public byte[] secret() {
    return secret.clone();
  }

  /** Returns whether the ranks on this machine outnumber the processors they may run on. */
  public boolean isOversubscribed() {
    return oversubscribed;
  }

  /** Returns what {@link #isOversubscribed()} gives on a rank; all ranks get the same answer. */
  public boolean isOversubscribed(int onRank) {
    return identities.get(onRank).competesForProcessors(identities);
  }

  /** Returns which of the launcher's programs a rank runs, from 0. */
  public int applicationOf(int ofRank) {
    return identities.get(ofRank).application();
  }
}
