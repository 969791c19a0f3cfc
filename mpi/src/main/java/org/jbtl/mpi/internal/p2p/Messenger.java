package org.jbtl.mpi.internal.p2p;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.jbtl.btl.Btl;
import org.jbtl.btl.BtlException;
import org.jbtl.btl.Convertor;
import org.jbtl.btl.Endpoint;
import org.jbtl.btl.ErrorHandler;
import org.jbtl.mpi.internal.MpiError;
import org.jbtl.mpi.internal.Operation;
import org.jbtl.mpi.internal.Slots;
import org.jbtl.mpi.internal.match.UnexpectedQueue;
import org.jspecify.annotations.Nullable;

/** One rank's point-to-point state, which all its {@link Channel}s share. */
public final class Messenger implements ErrorHandler {
  private static final int MOST_SPARES = 16 * 1024;
  private static final int POLLS_PER_CLOCK_READ = 512;
  private static final long WATCH_NANOS = 1_000_000_000;

  final PostedReceives posted = new PostedReceives(this);
  final UnexpectedQueue<Arrival> unexpected = new UnexpectedQueue<>();
  final Slots<Send> sends = new Slots<>();
  final Slots<Receive> receives = new Slots<>();
  final Inbox inbox = new Inbox(this);
  final Convertor scratch = new Convertor();
  private final Link[] links;
  private final ArrayDeque<Link> backlogged = new ArrayDeque<>();
  private final ArrayDeque<Send> spareSends = new ArrayDeque<>();
  private final ArrayDeque<Receive> spareReceives = new ArrayDeque<>();
  long polls;
  boolean deferred;
  private boolean hasDistantPeers;
  private long nextWatch = System.nanoTime() + WATCH_NANOS;
  private boolean probeMayWatch;
  private boolean anyLost;
  private boolean finalizing;

  public Messenger(Btl btl, long window) {
    links = new Link[btl.size()];
    for (int process = 0; process < btl.size(); process++) {
      Endpoint endpoint = btl.endpoint(process);
      Link link = new Link(this, endpoint, window);
      endpoint.attach(link);
      links[process] = link;
      hasDistantPeers |= !endpoint.peer().visible();
    }
    inbox.listenOn(btl);
    btl.onError(this);
  }

  /** Follows each progress of the transports; returns 1 if waiting messages left, else 0. */
  public int progress() {
    deferred = false;
    if (++polls % POLLS_PER_CLOCK_READ == 0 && hasDistantPeers) {
      watchAwaited();
    }
    return backlogged.isEmpty() ? 0 : pushBacklog();
  }

  /** Returns whether transports may be holding messages back until the next progress. */
  public boolean hasDeferred() {
    return deferred;
  }

  /** Returns whether a new receive is first in line for whatever arrives, and may wait for it. */
  boolean isQuiet() {
    return posted.isEmpty() && unexpected.isEmpty() && needsNoProgress();
  }

  /** Returns whether no message is under way, so that a short wait may do without progress. */
  boolean needsNoProgress() {
    return sends.isEmpty() && receives.isEmpty() && backlogged.isEmpty() && !anyLost;
  }

  /** Returns whether a new receive has only the line of earlier ones to consider. */
  boolean mayLineUp() {
    return posted.hasRoomInLine() && unexpected.isEmpty() && !anyLost;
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
  private void watchAwaited() {
    long now = System.nanoTime();
    if (now - nextWatch > 0) {
      nextWatch = now + WATCH_NANOS;
      probeMayWatch = true;
      for (Receive receive : posted.all()) {
        receive.channel().watch(receive.source());
      }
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
