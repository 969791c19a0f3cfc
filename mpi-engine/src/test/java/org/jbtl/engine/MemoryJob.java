package org.jbtl.engine;

import java.lang.foreign.Arena;
import java.util.AbstractList;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.Phaser;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import org.jbtl.bootstrap.Bootstrap;
import org.jbtl.btl.Btl;
import org.jbtl.btl.BtlComponent;
import org.jbtl.btl.BtlException;
import org.jbtl.btl.BtlModule;
import org.jbtl.btl.Capability;
import org.jbtl.btl.CommonParameters;
import org.jbtl.btl.Endpoint;
import org.jbtl.btl.Job;
import org.jbtl.btl.Limits;
import org.jbtl.btl.Peer;
import org.jbtl.btl.WakeUp;
import org.jbtl.mca.Parameters;
import org.jbtl.mpool.Span;

/**
 * A job of virtual threads, on made-up hosts, whose launcher and transport are queues in this JVM.
 * It counts what each rank does, and can kill one.
 */
final class MemoryJob {
  private static final CommonParameters COMMON =
      new CommonParameters(
          "memory", new Limits(4096, 8192, 0, 16384, 16384, 1L << 40, 1L << 40, 100, 1, 1));

  /** Of the questions that a slow collective asks, whose number depends on the machine's load. */
  private static final int NOTICE_TAG = 5;

  private static final int DEATH = -1;
  private static final ThreadLocal<Span> ROOM =
      ThreadLocal.withInitial(() -> Span.of(Arena.ofAuto().allocate(16384, 64)));

  /** What each rank does, up to and with Finalize. */
  interface Program {
    void run(Engine engine, Rank rank) throws Exception;
  }

  @SuppressWarnings("ArrayRecordComponent") // never compared
  private record Packet(int source, int tag, byte[] bytes) {}

  final List<Rank> ranks = new ArrayList<>();
  private final int ranksPerHost;
  private final Phaser fence;
  private final Map<Integer, byte[][]> published = new ConcurrentHashMap<>();

  MemoryJob(int size, int ranksPerHost) {
    this.ranksPerHost = ranksPerHost;
    fence = new Phaser(size);
    for (int rank = 0; rank < size; rank++) {
      ranks.add(new Rank(rank));
    }
  }

  /** Whatever a killed rank throws is ignored. */
  void run(Program program) throws Exception {
    CompletableFuture<Void> failure = new CompletableFuture<>();
    List<CompletableFuture<Void>> ends = new ArrayList<>();
    for (Rank rank : ranks) {
      CompletableFuture<Void> end = new CompletableFuture<>();
      ends.add(end);
      Thread.startVirtualThread(
          () -> {
            try {
              rank.run(program);
            } catch (Throwable e) {
              if (!rank.isDead()) {
                failure.completeExceptionally(e);
              }
            }
            end.complete(null);
          });
    }
    CompletableFuture.anyOf(
            failure, CompletableFuture.allOf(ends.toArray(CompletableFuture<?>[]::new)))
        .get(60 + ranks.size() / 4, TimeUnit.SECONDS);
    failure.getNow(null);
  }

  /** Waits for all ranks, with no message. */
  void meet() {
    fence.arriveAndAwaitAdvance();
  }

  final class Rank implements Bootstrap, BtlComponent {
    final AtomicLong messages = new AtomicLong();
    final AtomicLong bytes = new AtomicLong();
    final AtomicLong lookUps = new AtomicLong();
    final AtomicLong connections = new AtomicLong();
    private final int number;
    private final Queue<Packet> inbox = new ConcurrentLinkedQueue<>();
    private final Set<Rank> watchers = new HashSet<>();
    private volatile WakeUp sleeper;
    private volatile long messagesToLive = Long.MAX_VALUE;
    private volatile boolean dead;
    private boolean gone;
    private int exchanges;

    private Rank(int number) {
      this.number = number;
    }

    /** Kills the rank in place of sending a later message: the next one for 0. */
    void dieAfter(int more) {
      messagesToLive = messages.get() + more;
    }

    boolean isDead() {
      return dead;
    }

    void die() {
      dead = true;
      leave();
    }

    private synchronized void leave() {
      gone = true;
      watchers.forEach(watcher -> watcher.post(new Packet(number, DEATH, new byte[0])));
      watchers.clear();
      wake();
    }

    @Override
    public int rank() {
      return number;
    }

    @Override
    public int size() {
      return ranks.size();
    }

    @Override
    public int hostOf(int rank) {
      return rank / ranksPerHost;
    }

    @Override
    public List<byte[]> allGather(byte[] mine) {
      return List.copyOf(publish(mine));
    }

    @Override
    public List<byte[]> publish(byte[] mine) {
      byte[][] all = published.computeIfAbsent(exchanges++, _ -> new byte[size()][]);
      all[number] = mine;
      meet();
      return new AbstractList<>() {
        @Override
        public byte[] get(int rank) {
          lookUps.incrementAndGet();
          return all[rank];
        }

        @Override
        public int size() {
          return all.length;
        }
      };
    }

    @Override
    public void abort(int status, String reason) {
      throw new AssertionError(reason);
    }

    @Override
    public void close() {}

    @Override
    public CommonParameters common() {
      return COMMON;
    }

    @Override
    public String description() {
      return "Queues in one JVM";
    }

    @Override
    public List<String> probe(Parameters parameters) {
      return List.of();
    }

    @Override
    public List<BtlModule> open(Job job) {
      return List.of(new QueueModule(job, this));
    }

    private void run(Program program) throws Exception {
      Engine engine =
          new Engine(
              Btl.open(
                  this, Parameters.defaults().with("btl_base_eager_ranks", "1"), List.of(this)),
              0,
              error -> error);
      engine.world().policy().set(ErrorPolicy.Handler.RETURN);
      try {
        program.run(engine, this);
      } finally {
        if (!engine.isFinalized()) {
          engine.workers.close();
        }
      }
    }

    private synchronized void watchedBy(Rank watcher) {
      watchers.add(watcher);
      if (gone) {
        leave();
      }
    }

    private void post(Packet packet) {
      inbox.add(packet);
      wake();
    }

    private void wake() {
      if (sleeper != null) {
        sleeper.signal();
      }
    }
  }

  private final class QueueModule extends BtlModule {
    private final Rank own;
    private final Map<Integer, QueueEndpoint> peers = new HashMap<>();

    QueueModule(Job job, Rank own) {
      super(job, COMMON, COMMON.limits(job.parameters()), Set.of(Capability.LATE_PEERS));
      this.own = own;
    }

    @Override
    public byte[] address() {
      return new byte[0];
    }

    @Override
    protected Endpoint connect(Peer peer, byte[] address) {
      peers.put(peer.rank(), new QueueEndpoint(this, peer));
      return peers.get(peer.rank());
    }

    @Override
    protected int poll() {
      if (own.dead) {
        for (int rank = 0; rank < ranks.size(); rank++) {
          admit(rank);
          peers.get(rank).fail(BtlException.Reason.PEER_LOST, "this rank has been killed", null);
        }
        return 0;
      }
      Packet packet = own.inbox.poll();
      if (packet == null) {
        return 0;
      }
      admit(packet.source);
      peers.get(packet.source).receive(packet);
      return 1;
    }

    @Override
    protected boolean watch(WakeUp wakeUp) {
      own.sleeper = wakeUp;
      return own.inbox.isEmpty() && !own.dead;
    }

    @Override
    protected void release() {
      own.leave();
    }
  }

  /** Like a socket, it sees its peer's death only once it has been used. */
  private final class QueueEndpoint extends Endpoint {
    private final Rank own;
    private final Rank other;
    private final Span claimed = new Span();
    private boolean connected;
    private int tag;

    QueueEndpoint(QueueModule module, Peer peer) {
      super(module, peer);
      own = module.own;
      other = ranks.get(peer.rank());
    }

    @Override
    public void expect() {
      if (!connected) {
        connected = true;
        own.connections.incrementAndGet();
        other.watchedBy(own);
      }
    }

    @Override
    protected Span tryClaim(int newTag, int length) {
      tag = newTag;
      return claimed.wrap(ROOM.get(), 0, length);
    }

    @Override
    protected void publish() {
      expect();
      if (own.messages.get() >= own.messagesToLive) {
        own.die();
      }
      if (!own.dead) {
        byte[] copy = new byte[(int) claimed.size()];
        Span.copy(claimed, 0, Span.of(copy), 0, copy.length);
        if (tag != NOTICE_TAG) {
          own.messages.incrementAndGet();
          own.bytes.addAndGet(copy.length);
        }
        other.post(new Packet(own.number, tag, copy));
      }
    }

    void receive(Packet packet) {
      expect();
      if (packet.tag == DEATH) {
        fail(BtlException.Reason.PEER_LOST, "it has been killed", null);
        return;
      }
      Span message = Span.of(Arena.ofAuto().allocate(packet.bytes.length, 64));
      Span.copy(Span.of(packet.bytes), 0, message, 0, packet.bytes.length);
      deliver(packet.tag, message);
    }
  }
}
