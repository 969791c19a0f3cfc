package org.jbtl.btl;

import java.util.AbstractList;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.RandomAccess;
import java.util.concurrent.ConcurrentHashMap;
import org.jbtl.bootstrap.Bootstrap;
import org.jbtl.btl.internal.HostMap;
import org.jbtl.btl.internal.Identity;
import org.jbtl.btl.internal.Registry;
import org.jbtl.mca.Parameters;
import org.jspecify.annotations.Nullable;

/** Who takes part in a job, and what its ranks have in common. Thread-safe. */
public final class Job {
  /** The most ranks in a job. */
  public static final int MAX_RANKS = 1 << 16;

  private record Member(Identity identity, Peer peer) {}

  private final Parameters parameters;
  private final int rank;
  private final List<byte[]> identities;
  private final Identity mine;
  private final Map<Integer, Member> known = new ConcurrentHashMap<>();
  private final @Nullable HostMap lazyHosts;
  private final HostMap hosts;
  private final List<Peer> peers = new Peers();
  private final List<Peer> neighbours;

  /** The ranks that may share this one's processors. */
  private final List<Identity> competitors = new ArrayList<>();

  private final boolean oversubscribed;

  private Job(Bootstrap bootstrap, Parameters parameters) {
    this.parameters = parameters;
    rank = bootstrap.rank();
    byte[] own = Identity.ofThisProcess(bootstrap.applicationNumber());
    mine = Identity.read(own, rank, rank);
    lazyHosts =
        bootstrap.size() > parameters.get(Registry.EAGER_RANKS)
            ? HostMap.of(bootstrap, Identity.hostName())
            : null;

    identities = isLazy() ? bootstrap.publish(own) : bootstrap.allGather(own);

    List<Peer> local = new ArrayList<>();
    for (int other = 0; other < identities.size(); other++) {
      if (mayBeLocal(other)) {
        Member member = member(other);
        competitors.add(member.identity);
        if (member.peer.local()) {
          local.add(member.peer);
        }
      }
    }
    neighbours = List.copyOf(local);
    hosts = lazyHosts != null ? lazyHosts : HostMap.ofNames(peers);
    oversubscribed = mine.competesForProcessors(competitors);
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
    return new Job(bootstrap, parameters);
  }

  /** Returns this rank's parameters. */
  public Parameters parameters() {
    return parameters;
  }

  /** Returns this process. */
  public Peer self() {
    return peers.get(rank);
  }

  /**
   * Returns every process by rank, this one included. In a {@linkplain #isLazy lazy} job, taking an
   * element may ask the launcher.
   */
  public List<Peer> peers() {
    return peers;
  }

  /** Returns the {@linkplain Peer#local local} processes in rank order, this one included. */
  public List<Peer> neighbours() {
    return neighbours;
  }

  /**
   * Returns whether processes on other hosts are looked up on first use, as they are in a large
   * job.
   */
  public boolean isLazy() {
    return lazyHosts != null;
  }

  /** Returns a number that the ranks on one host share, with no look-up. */
  public int hostOf(int ofRank) {
    return hosts.hostOf(ofRank);
  }

  /** Returns whether a rank is {@linkplain Peer#local local}, with no look-up. */
  public boolean isLocal(int ofRank) {
    return mayBeLocal(ofRank) && peers.get(ofRank).local();
  }

  /** Returns whether every process is {@linkplain Peer#visible visible}, with no look-up. */
  public boolean seesAll() {
    boolean all = neighbours.size() == peers.size();
    for (Peer neighbour : neighbours) {
      all &= neighbour.visible();
    }
    return all;
  }

  /** Returns a random number that names the job. It is no secret. */
  public long id() {
    return member(0).identity.jobId();
  }

  /** Returns a copy of 32 random bytes that only the job's ranks and its launcher have seen. */
  public byte[] secret() {
    return member(0).identity.secret();
  }

  /** Returns whether the ranks on this machine outnumber the processors they may run on. */
  public boolean isOversubscribed() {
    return oversubscribed;
  }

  /** Returns what {@link #isOversubscribed()} gives on a local rank. */
  public boolean isOversubscribed(int onRank) {
    return member(onRank).identity.competesForProcessors(competitors);
  }

  /** Returns which of the launcher's programs a rank runs, from 0. */
  public int applicationOf(int ofRank) {
    return member(ofRank).identity.application();
  }

  private boolean mayBeLocal(int other) {
    return lazyHosts == null || lazyHosts.hostOf(other) == lazyHosts.hostOf(rank);
  }

  private Member member(int other) {
    Member member = known.get(other);
    if (member == null) {
      Identity identity = Identity.read(identities.get(other), other, rank);
      member = new Member(identity, identity.seenFrom(mine, other, mayBeLocal(other)));
      known.put(other, member);
    }
    return member;
  }

  private final class Peers extends AbstractList<Peer> implements RandomAccess {
    @Override
    public Peer get(int index) {
      return member(Objects.checkIndex(index, size())).peer;
    }

    @Override
    public int size() {
      return identities.size();
    }
  }
}
