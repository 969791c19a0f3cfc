package org.jbtl.mpi.internal.p2p;

import static org.jbtl.mpi.internal.Operation.ANY_SOURCE;
import static org.jbtl.mpi.internal.Operation.ANY_TAG;

import org.jbtl.btl.Convertor;
import org.jbtl.mpi.internal.Engine;
import org.jbtl.mpi.internal.MpiError;
import org.jspecify.annotations.Nullable;

/**
 * Ordered, matched messages among some processes, kept apart from all others by a context. Ranks
 * index the processes that can be addressed, and have been checked by the caller.
 */
public final class Channel {
  /** Set in the contexts of collectives, whose tags number the calls. */
  public static final int COLLECTIVE_BIT = 8;

  final long context;
  final int rank;
  final Link[] links;
  final Messenger messenger;
  final PostedReceives posted;

  /** What the {@link Shortcut} has just taken. */
  int lastTag;

  long lastWord;

  private final Engine engine;
  private String name;
  private boolean collective;

  /** Creates a channel on which this process signs its messages with {@code rank}. */
  public Channel(Engine engine, long context, int rank, int[] processes) {
    this.engine = engine;
    this.messenger = engine.messenger();
    this.context = context;
    this.rank = rank;
    this.links = messenger.linksTo(processes);
    this.posted = messenger.posted;
    this.name = "communicator " + Long.toHexString(context >>> Engine.CONTEXT_SHIFT);
  }

  /** Makes the loss of any of its processes fail every receive, as a collective needs them all. */
  public Channel forCollectives() {
    collective = true;
    return this;
  }

  /** Sets what reports and errors call the channel. */
  public void setName(String newName) {
    name = newName;
  }

  public long context() {
    return context;
  }

  /** Returns the process that a rank stands for. */
  public int processOf(int peer) {
    return links[peer].endpoint.peer().rank();
  }

  public Engine engine() {
    return engine;
  }

  /** Returns how many ranks can be addressed. */
  public int size() {
    return links.length;
  }

  boolean hasRank(int peer) {
    return peer >= 0 && peer < links.length;
  }

  public Send newSend() {
    return messenger.newSend();
  }

  public Receive newReceive() {
    return messenger.newReceive();
  }

  /** Sends short data at once and returns true, or sends nothing and returns false. */
  public boolean trySendSigned(Convertor data, int destination, int tag, int signature) {
    return links[destination].trySendWhole(context, Wire.signed(rank, signature), tag, data, false);
  }

  boolean trySend(Convertor data, int destination, int tag, boolean deferrable) {
    return links[destination].trySendWhole(context, rank, tag, data, deferrable);
  }

  /** Returns a convertor for data that is used up before the next progress. */
  Convertor scratch() {
    return messenger.scratch;
  }

  /** Starts a send whose data has been prepared. */
  public void start(Send send, int destination, int tag, boolean synchronous) {
    start(send, destination, tag, synchronous, 0);
  }

  /** Starts a receive whose data or sink has been prepared. */
  public void start(Receive receive, int source, int tag) {
    receive.begin(this, source, tag);
    Arrival arrival = messenger.unexpected.find(context, source, tag);
    if (arrival != null) {
      messenger.unexpected.remove(arrival);
      messenger.inbox.deliver(arrival, receive);
      return;
    }
    MpiError loss = messenger.isAnyLost() ? lossOf(source) : null;
    if (loss == null) {
      posted.add(receive);
    } else {
      receive.abandon(loss);
    }
  }

  /** Starts a receive of a message that {@link #probe} took. */
  public void start(Receive receive, Arrival taken) {
    receive.begin(this, taken.source(), taken.tag());
    messenger.inbox.deliver(taken, receive);
  }

  private void start(Send send, int destination, int tag, boolean synchronous, int signature) {
    Link link = links[destination];
    if (!link.flow.hasCredit()) {
      engine.progress(); // a rank that only sends has not yet read the credit that came back
    }
    send.start(this, link, destination, Wire.signed(rank, signature), tag, synchronous);
  }

  /** Starts a send of a collective call, which {@link Receive#signature} then identifies. */
  public void startSigned(Send send, int destination, int tag, int signature) {
    start(send, destination, tag, false, signature);
  }

  /**
   * Returns the oldest message that fits, or null; valid until the next progress unless taken.
   *
   * @param take whether to hide it from all other receives and probes
   * @throws MpiError if none can ever come
   */
  public @Nullable Arrival probe(int source, int tag, boolean take) {
    Arrival arrival = messenger.unexpected.find(context, source, tag);
    if (arrival == null) {
      if (messenger.takeWatchTurn()) {
        watch(source);
      }
      MpiError loss = messenger.isAnyLost() ? lossOf(source) : null;
      if (loss != null) {
        throw loss;
      }
    } else if (take) {
      messenger.unexpected.remove(arrival);
    }
    return arrival;
  }

  /** As {@link #probe}, but waits for a message. */
  public Arrival awaitMessage(int source, int tag, boolean take) {
    Arrival arrival = probe(source, tag, take);
    while (arrival == null) {
      engine.awaitUntil(
          () -> probe(source, tag, false) != null, () -> describe("a probe of", source, tag));
      arrival = probe(source, tag, take);
    }
    return arrival;
  }

  /** Returns the error for an operation that needs all of the channel's processes, or null. */
  public @Nullable MpiError loss() {
    return messenger.lossAmong(links);
  }

  /** Makes sure that the loss of a rank that is waited for will be noticed. */
  void watch(int source) {
    if (source != ANY_SOURCE) {
      links[source].endpoint.expect();
      return;
    }
    for (int peer = 0; peer < size(); peer++) {
      links[peer].endpoint.expect();
    }
  }

  /** Returns whether a receive from {@code source} is bound to fail unless its message has come. */
  boolean hasLost(int source) {
    return messenger.isAnyLost() && lossOf(source) != null;
  }

  @Nullable MpiError lossOf(int source) {
    MpiError direct = source == ANY_SOURCE ? loss() : links[source].loss();
    return direct == null && collective ? loss() : direct;
  }

  String describe(String what, int peer, int tag) {
    String who = !hasRank(peer) ? "any rank" : "rank " + peer + " (" + links[peer].endpoint + ")";
    String which = tag == ANY_TAG ? "any tag" : "tag " + tag;
    return what
        + " "
        + who
        + ", "
        + (collective ? "in a collective" : "with " + which)
        + ", on "
        + name;
  }
}
