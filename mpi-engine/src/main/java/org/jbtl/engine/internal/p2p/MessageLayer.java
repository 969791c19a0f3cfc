package org.jbtl.engine.internal.p2p;

import java.lang.foreign.Arena;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import org.jbtl.btl.BtlException;
import org.jbtl.btl.BtlModule;
import org.jbtl.btl.Convertor;
import org.jbtl.btl.Endpoint;
import org.jbtl.btl.ErrorHandler;
import org.jbtl.btl.Rail;
import org.jbtl.engine.ErrorClass;
import org.jbtl.engine.MpiError;
import org.jbtl.engine.ProcessGroup;
import org.jbtl.engine.internal.MpiParameters;
import org.jbtl.engine.internal.Operation;
import org.jbtl.engine.internal.PeerTable;
import org.jbtl.engine.internal.Slots;
import org.jbtl.engine.internal.Worker;
import org.jbtl.mca.Parameters;
import org.jbtl.mpool.Span;
import org.jspecify.annotations.Nullable;

/** One worker's point-to-point state, which all its {@link Channel}s share. */
public final class MessageLayer implements ErrorHandler {
  static final long TICK_NANOS = 10_000_000;

  /** Up to here, a second copy of an early message costs less than an operation. */
  static final int STAGED_BYTES = 1024;

  private static final int MOST_SPARES = 16 * 1024;
  private static final int BUSY_POLLS_PER_CLOCK_READ = 256;
  private static final int IDLE_POLLS_PER_CLOCK_READ = 16;
  private static final long WATCH_NANOS = 1_000_000_000;

  final PostedReceives posted = new PostedReceives(this);
  final UnexpectedMessages unexpected = new UnexpectedMessages();
  final Slots<Send> sends = new Slots<>();
  final Slots<Receive> receives = new Slots<>();
  final PacketHandlers handlers = new PacketHandlers(this);
  final Convertor scratch = new Convertor();
  final Convertor secondScratch = new Convertor();
  final Span claimed = new Span();
  final Span staged = Span.of(Arena.ofAuto().allocate(STAGED_BYTES, Long.BYTES));
  final Worker worker;
  private final ControlMessages control = new ControlMessages(this);
  private final @Nullable FailureDetector detector;
  private final long stripeSize;
  private final PeerTable peers;
  private final int workerIndex;
  private final FlowBudget budget;
  private final List<Lane> lanes = new ArrayList<>();
  private final List<Lane> lost = new ArrayList<>();
  private final ArrayDeque<Lane> backlogged = new ArrayDeque<>();
  private final Set<Lane> starved = new LinkedHashSet<>();
  private final ArrayDeque<Send> spareSends = new ArrayDeque<>();
  private final ArrayDeque<Receive> spareReceives = new ArrayDeque<>();
  long polls;
  boolean deferred;
  boolean hasControl;
  private final boolean hasDistantPeers;

  /** Whether a peer has been lost or a channel revoked, so that receives must look. */
  private boolean troubled;

  private long nextWatch = System.nanoTime() + WATCH_NANOS;
  private long nextTick = System.nanoTime();
  private @Nullable CollectiveListener collectives;
  private boolean probeMayWatch;
  private @Nullable ErrorHandler lossListener;

  private boolean finalizing;

  @SuppressWarnings("this-escape") // the modules only keep the reference
  public MessageLayer(Worker worker, List<BtlModule> modules, Parameters parameters) {
    this.worker = worker;
    peers = worker.peers();
    workerIndex = worker.index();
    stripeSize = parameters.get(MpiParameters.STRIPE_SIZE);
    budget = new FlowBudget(parameters);
    hasDistantPeers = !peers.btl().job().seesAll();
    detector = hasDistantPeers && workerIndex == 0 ? new FailureDetector(this, peers) : null;
    if (detector != null) {
      control.listen(ControlMessages.Topic.DEATH, detector);
    }
    for (BtlModule module : modules) {
      handlers.listenOn(module);
      module.onError(this);
    }
  }

  /** Follows each progress of the transports; adds 1 to their work if waiting messages left. */
  public int progress(int work, boolean programWaits) {
    deferred = false;
    if (hasControl) {
      work += control.deliver();
    }
    int period = work == 0 ? IDLE_POLLS_PER_CLOCK_READ : BUSY_POLLS_PER_CLOCK_READ;
    if ((++polls & (period - 1)) == 0) {
      readClock(programWaits);
    }
    return backlogged.isEmpty() ? work : work + pushBacklog();
  }

  public void listen(CollectiveListener listener) {
    collectives = listener;
  }

  public ControlMessages control() {
    return control;
  }

  public long stripeSize() {
    return stripeSize;
  }

  /** Returns the paths over which long data to a process is striped, or none. */
  public List<Rail> railsTo(long process) {
    return peers.rails(process, workerIndex);
  }

  public List<Endpoint> endpointsInUse() {
    List<Endpoint> endpoints = new ArrayList<>();
    for (Lane lane : lanes) {
      if (lane.rails.isEmpty()) {
        endpoints.add(lane.endpoint);
      }
      lane.rails.forEach(rail -> endpoints.add(rail.endpoint()));
    }
    return endpoints;
  }

  /** Makes sure that the loss of a process will be noticed. */
  public void watch(long process) {
    laneTo(process).endpoint.expect();
  }

  /** Returns the processes that this worker has lost, in the order in which it did. */
  public List<Long> lostProcesses() {
    return lost.stream().map(lane -> lane.process).toList();
  }

  public boolean isLost(long process) {
    for (int i = 0; i < lost.size(); i++) {
      if (lost.get(i).process == process) {
        return true;
      }
    }
    return false;
  }

  boolean isSuspect(long process) {
    return isLost(process) || peers.suspects().contains(process);
  }

  /** Ends the operations of a channel that has been revoked, and drops its messages. */
  void interrupt(Channel revoked, MpiError cause) {
    troubled = true;
    for (Operation operation : pending()) {
      if (operation instanceof Send send) {
        send.interrupt(revoked, cause);
      } else if (operation instanceof Receive receive
          && receive.isPosted()
          && receive.channel().equals(revoked)) {
        receive.abandon(cause);
      }
    }
    for (UnexpectedMessage early : unexpected.of(revoked.context)) {
      discard(early);
    }
  }

  /** Has {@code listener} told of each lost peer, after the sends and receives that needed it. */
  public void onLoss(ErrorHandler listener) {
    lossListener = listener;
  }

  /** Sends a notice, unless its addressee is gone. */
  public void send(Notice notice) {
    Lane lane = laneTo(notice.process());
    if (lane.endpoint.failure() == null) {
      lane.send(notice);
    }
  }

  /** Returns a copy of the messages of collectives that no call has asked for yet. */
  public List<UnexpectedMessage> earlyCollectiveMessages() {
    return unexpected.ofCollectives();
  }

  /** Receives an early message into nothing, which gives its memory back and ends its send. */
  public void discard(UnexpectedMessage early) {
    unexpected.remove(early);
    Receive receive = new Receive(this);
    receive.beginDiscarding();
    handlers.deliver(early, receive);
  }

  /** Returns whether transports may be holding messages back until the next progress. */
  public boolean hasDeferred() {
    return deferred;
  }

  /**
   * Returns whether a new receive is first in line for a peer's next message, and may wait for it.
   */
  boolean isQuiet(Lane lane) {
    return posted.isEmpty() && lane.unexpected == 0 && needsNoProgress();
  }

  /** Returns whether no message is under way, so that a short wait may do without progress. */
  boolean needsNoProgress() {
    return sends.isEmpty() && receives.isEmpty() && backlogged.isEmpty();
  }

  /** Returns whether one send is all that is under way. */
  boolean isOnlyWaiter() {
    return sends.size() == 1 && receives.isEmpty() && backlogged.isEmpty();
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
      if (detector != null && !finalizing) {
        detector.watchNext();
      }
      for (Receive receive : posted.all()) {
        receive.channel().watch(receive.source());
      }
    }
  }

  /** Does the slow duties if they are due. Only while the program waits can a flood time out. */
  public void readClock(boolean programWaits) {
    long now = System.nanoTime();
    if (now - nextTick > 0) {
      nextTick = now + TICK_NANOS;
      tick(now, programWaits);
    }
  }

  public long polls() {
    return polls;
  }

  /** Returns whether something will happen with no message arriving. */
  public boolean needsPolling() {
    return !backlogged.isEmpty()
        || !starved.isEmpty()
        || (collectives != null && collectives.needsTicks());
  }

  /** Returns whether no long message is moving. */
  public boolean isSettled() {
    return receives.isEmpty() && !hasControl;
  }

  private void tick(long now, boolean programWaits) {
    if (hasDistantPeers) {
      watchAwaited(now);
    }
    if (!starved.isEmpty()) {
      starved.removeIf(lane -> !lane.flow.relieve(now, programWaits));
    }
    if (collectives != null) {
      collectives.onTick();
    }
  }

  void noteStarved(Lane lane) {
    starved.add(lane);
  }

  void onNotice(Notice notice) {
    if (collectives != null) {
      collectives.onNotice(notice);
    }
  }

  private int pushBacklog() {
    int work = 0;
    for (int i = backlogged.size(); i > 0; i--) {
      Lane lane = backlogged.removeFirst();
      long before = lane.claims;
      if (lane.pushBacklog()) {
        backlogged.addLast(lane);
      }
      work |= lane.claims == before ? 0 : 1;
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
    for (Lane lane : lanes) {
      lane.addWaiters(pending);
    }
    return pending;
  }

  @Override
  public void onError(Endpoint endpoint, BtlException failure) {

    Lane lane = laneTo(peers.idOf(endpoint.peer()));
    if (!lane.endpoint.equals(endpoint)) {
      return; // a further rail, whose stripes go to the others
    }
    for (int i = 1; i < lane.rails.size(); i++) {
      Endpoint rail = lane.rails.get(i).endpoint();
      rail.module().removePeer(rail);
    }
    troubled = true;
    MpiError loss = MpiError.from(failure);
    List<Operation> pending = pending();
    lost.add(lane);
    lane.clear();
    for (Operation operation : pending) {
      if (operation instanceof Send send && send.goesOver(lane)) {
        send.abandon(loss);
      } else if (operation instanceof Receive receive
          && !receive.isDone()
          && needs(receive, lane)) {
        receive.abandon(loss);
      }
    }
    if (lossListener != null) {
      lossListener.onError(endpoint, failure);
    }
    if (detector != null && failure.reason() != BtlException.Reason.CLOSED) {
      detector.suspect(lane.process);
    }
  }

  /** Returns this worker's endpoint for a process. */
  public Endpoint endpointTo(long process) {
    return Objects.requireNonNull(peers.lane(process, workerIndex));
  }

  Lane laneTo(long process) {
    return laneOf(endpointTo(process));
  }

  Lane laneOf(Endpoint endpoint) {
    return endpoint.attachment() instanceof Lane lane ? lane : openLane(endpoint);
  }

  boolean isTroubled() {
    return troubled;
  }

  /**
   * Returns the error for an operation that depends on all of {@code needed} but the excused, or
   * null.
   */
  @Nullable MpiError lossAmong(ProcessGroup needed, Set<Long> excused) {
    for (int i = 0; i < lost.size(); i++) {
      Lane lane = lost.get(i);

      if (!finalizing && needed.rankOf(lane.process) >= 0 && !excused.contains(lane.process)) {
        return lane.loss();
      }
    }
    return null;
  }

  void noteBacklog(Lane lane) {
    backlogged.addLast(lane);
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

  private Lane openLane(Endpoint endpoint) {
    Lane lane = new Lane(this, peers.idOf(endpoint.peer()), endpoint, budget);
    endpoint.attach(lane);
    lanes.add(lane);
    return lane;
  }

  private static boolean needs(Receive receive, Lane lost) {
    return receive.isPosted()
        ? receive.channel().lossOf(receive.source()) != null
        : receive.comesOver(lost);
  }
}
