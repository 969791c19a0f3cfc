package org.jbtl.mpi.internal.p2p;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import org.jbtl.btl.Btl;
import org.jbtl.btl.BtlException;
import org.jbtl.btl.Convertor;
import org.jbtl.btl.Endpoint;
import org.jbtl.btl.ErrorHandler;
import org.jbtl.mca.Parameters;
import org.jbtl.mpi.internal.ErrorClass;
import org.jbtl.mpi.internal.MpiError;
import org.jbtl.mpi.internal.Operation;
import org.jbtl.mpi.internal.Slots;
import org.jspecify.annotations.Nullable;

/** One rank's point-to-point state, which all its {@link Channel}s share. */
public final class Messenger implements ErrorHandler {
  static final long TICK_NANOS = 10_000_000;

  private static final int MOST_SPARES = 16 * 1024;
  private static final int BUSY_POLLS_PER_CLOCK_READ = 256;
  private static final int IDLE_POLLS_PER_CLOCK_READ = 16;
  private static final long WATCH_NANOS = 1_000_000_000;

  final PostedReceives posted = new PostedReceives(this);
  final UnexpectedMessages unexpected = new UnexpectedMessages();
  final Slots<Send> sends = new Slots<>();
  final Slots<Receive> receives = new Slots<>();
  final Inbox inbox = new Inbox(this);
  final Convertor scratch = new Convertor();
  final Convertor secondScratch = new Convertor();
  private final Link[] links;
  private final ArrayDeque<Link> backlogged = new ArrayDeque<>();
  private final Set<Link> starved = new LinkedHashSet<>();
  private final ArrayDeque<Send> spareSends = new ArrayDeque<>();
  private final ArrayDeque<Receive> spareReceives = new ArrayDeque<>();
  long polls;
  boolean deferred;
  private boolean hasDistantPeers;
  private long nextWatch = System.nanoTime() + WATCH_NANOS;
  private long nextTick = System.nanoTime();
  private @Nullable CollectiveListener collectives;
  private boolean probeMayWatch;
  private boolean anyLost;
  private boolean finalizing;

  public Messenger(Btl btl, Parameters parameters) {
    FlowBudget budget = new FlowBudget(parameters);
    links = new Link[btl.size()];
    for (int process = 0; process < btl.size(); process++) {
      Endpoint endpoint = btl.endpoint(process);
      Link link = new Link(this, endpoint, budget);
      endpoint.attach(link);
      links[process] = link;
      hasDistantPeers |= !endpoint.peer().visible();
    }
    inbox.listenOn(btl);
    btl.onError(this);
  }

  /** Follows each progress of the transports; adds 1 to their work if waiting messages left. */
  public int progress(int work) {
    deferred = false;
    int period = work == 0 ? IDLE_POLLS_PER_CLOCK_READ : BUSY_POLLS_PER_CLOCK_READ;
    if ((++polls & (period - 1)) == 0) {
      readClock();
    }
    return backlogged.isEmpty() ? work : work + pushBacklog();
  }

  public void listen(CollectiveListener listener) {
    collectives = listener;
  }

  /** Sends a notice, unless its addressee is gone. */
  public void send(Notice notice) {
    Link link = links[notice.process()];
    if (link.endpoint.failure() == null) {
      link.send(notice);
    }
  }

  /** Returns a copy of the messages of collectives that no call has asked for yet. */
  public List<Arrival> earlyCollectiveMessages() {
    return unexpected.ofCollectives();
  }

  /** Receives an early message into nothing, which gives its memory back and ends its send. */
  public void discard(Arrival arrival) {
    unexpected.remove(arrival);
    Receive receive = new Receive(this);
    receive.beginDiscarding();
    inbox.deliver(arrival, receive);
  }

  /** Returns whether transports may be holding messages back until the next progress. */
  public boolean hasDeferred() {
    return deferred;
  }

  /**
   * Returns whether a new receive is first in line for a peer's next message, and may wait for it.
   */
  boolean isQuiet(Link link) {
    return posted.isEmpty() && link.unexpected == 0 && needsNoProgress();
  }

  /** Returns whether no message is under way, so that a short wait may do without progress. */
  boolean needsNoProgress() {
    return sends.isEmpty() && receives.isEmpty() && backlogged.isEmpty();
  }

  /** Returns whether a new receive has only the line of earlier ones to consider. */
  boolean mayLineUp(Link link) {
    return posted.hasRoomInLine() && link.unexpected == 0 && link.endpoint.failure() == null;
  }

  /** Returns true to one fruitless probe a second, which then has its source watched. */
  boolean takeWatchTurn() {
    boolean turn = probeMayWatch;
    probeMayWatch = false;
    return turn;
  }

  /**
   * A transport that connects lazily cannot see the death of a peer that it has never talked to.
   */
  private void watchAwaited(long now) {
    if (now - nextWatch > 0) {
      nextWatch = now + WATCH_NANOS;
      probeMayWatch = true;
      for (Receive receive : posted.all()) {
        receive.channel().watch(receive.source());
      }
    }
  }

  private void readClock() {
    long now = System.nanoTime();
    if (now - nextTick > 0) {
      nextTick = now + TICK_NANOS;
      tick(now);
    }
  }

  private void tick(long now) {
    if (hasDistantPeers) {
      watchAwaited(now);
    }
    if (!starved.isEmpty()) {
      starved.removeIf(link -> !link.flow.relieve(now));
    }
    if (collectives != null) {
      collectives.onTick();
    }
  }

  void noteStarved(Link link) {
    starved.add(link);
  }

  void onNotice(Notice notice) {
    if (collectives != null) {
      collectives.onNotice(notice);
    }
  }

  private int pushBacklog() {
    int work = 0;
    for (int i = backlogged.size(); i > 0; i--) {
      Link link = backlogged.removeFirst();
      long before = link.claims;
      if (link.pushBacklog()) {
        backlogged.addLast(link);
      }
      work |= link.claims == before ? 0 : 1;
    }
    return work;
  }

  /** From now on peers may leave: only an operation that names one fails when it does. */
  public void beginFinalizing() {
    finalizing = true;
  }

  public boolean isFinalizing() {
    return finalizing;
  }

  /** Ends all operations, once the transports have been closed. */
  public void abandonAll() {
    MpiError cause = ErrorClass.OTHER.error("MPI was finalized before the operation ended");
    anyLost = true;
    for (Operation operation : pending()) {
      if (operation instanceof Send send) {
        send.abandon(cause);
      } else if (operation instanceof Receive receive && !receive.isDone()) {
        receive.abandon(cause);
      }
    }
  }

  /** Returns the sends and receives that are not done. */
  public List<Operation> pending() {
    List<Operation> pending = new ArrayList<>(posted.all());
    pending.addAll(receives.all());
    pending.addAll(sends.all());
    for (Link link : links) {
      link.addWaiters(pending);
    }
    return pending;
  }

  @Override
  public void onError(Endpoint endpoint, BtlException failure) {
    Link link = linkOf(endpoint);
    MpiError loss = MpiError.from(failure);
    List<Operation> pending = pending();
    anyLost = true;
    link.clear();
    for (Operation operation : pending) {
      if (operation instanceof Send send && send.goesOver(link)) {
        send.abandon(loss);
      } else if (operation instanceof Receive receive
          && !receive.isDone()
          && needs(receive, link)) {
        receive.abandon(loss);
      }
    }
  }

  Link[] linksTo(int[] processes) {
    Link[] chosen = new Link[processes.length];
    for (int i = 0; i < chosen.length; i++) {
      chosen[i] = links[processes[i]];
    }
    return chosen;
  }

  Link linkOf(Endpoint endpoint) {
    return (Link) Objects.requireNonNull(endpoint.attachment());
  }

  boolean isAnyLost() {
    return anyLost;
  }

  /** Returns the error for an operation that depends on all of {@code needed}, or null. */
  @Nullable MpiError lossAmong(Link[] needed) {
    for (int i = 0; anyLost && !finalizing && i < needed.length; i++) {
      MpiError loss = needed[i].loss();
      if (loss != null) {
        return loss;
      }
    }
    return null;
  }

  void noteBacklog(Link link) {
    backlogged.addLast(link);
  }

  Send newSend() {
    Send send = spareSends.pollLast();
    return send == null ? new Send(this) : send;
  }

  Receive newReceive() {
    Receive receive = spareReceives.pollLast();
    return receive == null ? new Receive(this) : receive;
  }

  void recycle(Send send) {
    if (spareSends.size() < MOST_SPARES) {
      spareSends.addLast(send);
    }
  }

  void recycle(Receive receive) {
    if (spareReceives.size() < MOST_SPARES) {
      spareReceives.addLast(receive);
    }
  }

  private static boolean needs(Receive receive, Link lost) {
    return receive.entry.isQueued()
        ? receive.channel().lossOf(receive.source()) != null
        : receive.comesOver(lost);
  }
}
