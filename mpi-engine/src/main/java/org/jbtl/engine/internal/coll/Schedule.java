package org.jbtl.engine.internal.coll;

import java.util.Arrays;
import java.util.Objects;
import org.jbtl.btl.Convertor;
import org.jbtl.engine.ErrorClass;
import org.jbtl.engine.MpiError;
import org.jbtl.engine.internal.Operation;
import org.jbtl.engine.internal.Worker;
import org.jbtl.engine.internal.op.Reduction;
import org.jspecify.annotations.Nullable;

/**
 * One collective call, blocking or not, as a list of steps with fences between them.
 *
 * <p>The caller takes a schedule from its {@link Team}, describes {@link #sent} and {@link
 * #received}, which checks them, and lets an algorithm add steps. A step starts as it is added
 * unless a fence holds it back, so the first message travels while the rest is being planned. Then
 * {@link #run} waits for the remaining steps, or {@link #launch} leaves them to the worker. The
 * schedule of a {@link CachedCall} keeps its steps, and runs them again for the next such call.
 *
 * <p>Steps without data are left out, on both ranks. A rank that meets an error carries on with
 * empty messages, so that the ranks that depend on it fail too and do not wait for ever. Where the
 * ranks' plans do not fit together, the {@link CallMonitor} ends the wait.
 */
public final class Schedule extends Operation implements Operation.Observer {
  /** The group that ranks refer to; on an intracommunicator both are the same. */
  enum Side {
    LOCAL,
    REMOTE
  }

  static final int NO_NUMBER = -1;
  static final int ALL_STEPS = -1;

  private static final int NONE = -1;

  private static final int IDLE = 0;
  private static final int PLANNING = 1;
  private static final int RUNNING = 2;

  /** What this rank contributes. */
  public final Blocks sent = new Blocks(false);

  /** Where this rank's results go. */
  public final Blocks received = new Blocks(true);

  final Blocks sentPieces = new Blocks(false);
  final Blocks receivedPieces = new Blocks(true);
  final Scratch scratch = new Scratch();
  final Alternation alternation = new Alternation();
  final SchedulePool pool;
  int placeAmongBusy;

  private final @Nullable CachedCall cachedAs;
  private final Convertor source = new Convertor();
  private final Convertor target = new Convertor();
  private boolean usedConvertors;
  private @Nullable Team team;
  private CollectiveKind kind = CollectiveKind.BARRIER;
  private @Nullable Reduction reduction;
  private @Nullable Packed landing;
  private @Nullable Runnable onSuccess;
  private @Nullable MpiError problem;

  private Step[] steps = {};
  private int planned;
  private int started;
  private int settled;

  /** The step that has just been tried with no operation, which may have taken a long wait. */
  private int declined;

  private int state;
  private int number;
  private int signature;
  private int settledAtTick;
  private int stalledTicks;
  private int size;
  private int rank;
  private int @Nullable [] subgroup;
  private boolean blocking;
  private boolean local;
  private boolean fenced;
  private boolean advancing;
  private boolean released;
  private boolean phase;

  /** Whether the worker's progress advances it, as each step ends. */
  private boolean unattended;

  Schedule(SchedulePool pool, @Nullable CachedCall cachedAs) {
    this.pool = pool;
    this.cachedAs = cachedAs;
  }

  public Team team() {
    return Objects.requireNonNull(team);
  }

  public boolean needsPlan() {
    return state == PLANNING;
  }

  /** Waits for all steps and gives the schedule up, or throws the first error. */
  public void run() {
    try {
      endPlan();
      if (settled == planned && problem == null) {
        conclude();
      } else {
        pool.worker.await(this);
      }
    } finally {
      release();
    }
  }

  /** Leaves the remaining steps to the worker's progress. */
  public void launch() {
    endPlan();
    leaveTo(pool.worker);
    if (!isDone()) {
      pool.worker.expectAbsence(sent.total() + received.total());
    }
  }

  /** Has {@code action} run when all steps have succeeded. */
  public void onSuccess(Runnable action) {
    onSuccess = action;
  }

  /** Gives the schedule up when it is done. */
  @Override
  public void release() {
    released = true;
    if (state == RUNNING && isDone()) {
      recycle();
    }
  }

  /** Gives up a schedule that could not be planned, once the steps that have started are over. */
  public void abandon(RuntimeException cause) {
    if (state == PLANNING) {
      MpiError error = MpiError.from(cause);
      planned = started;
      recordError(error);
      cancelSteps(error);
      state = RUNNING;
      advance();
      pool.worker.awaitQuietly(this);
      release();
    }
  }

  @Override
  public String describe() {
    Operation pending = settled < started ? steps[settled].pending() : null;
    return (kind == CollectiveKind.FINALIZE ? "" : blocking ? "a blocking " : "a nonblocking ")
        + kind
        + (pending == null ? "" : " that needs " + pending.describe());
  }

  @Override
  public void onDone() {
    pool.worker.advanceSoon(this);
  }

  @Override
  protected void leaveTo(Worker worker) {
    unattended = true;
    advance();
  }

  @Override
  protected void advance() {
    // Starting a send may make progress, which comes back here.
    if (state != RUNNING || advancing || isDone()) {
      return;
    }
    advancing = true;
    try {
      if (proceed() && settle()) {
        conclude();
      } else if (unattended) {
        Objects.requireNonNull(steps[settled].pending()).observe(this);
      }
    } finally {
      advancing = false;
    }
  }

  Schedule begin(Team on, CollectiveKind what, boolean waitedFor, int callNumber, boolean isPhase) {
    if (!on.equals(team)) {
      team = on;
    }
    if (kind != what) {
      kind = what;
    }
    signature = what.code();
    phase = isPhase;
    planned = 0;
    fenced = false;
    landing = null;
    resume(waitedFor, callNumber, 0);
    declined = NONE;
    state = PLANNING;
    address(Side.REMOTE);
    return this;
  }

  // What the cache asks.

  boolean isIdle() {
    return state == IDLE;
  }

  /** Returns whether the steps would do for other flat buffers of the same classes. */
  boolean isRepeatable() {
    boolean repeatable = sent.isRepeatable() && received.isRepeatable();
    for (int i = 0; i < planned; i++) {
      repeatable &= !steps[i].action.usesPieces();
    }
    return repeatable;
  }

  /**
   * Runs the steps of an idle schedule for as long as each is over at once. Returns how many were,
   * or {@link #ALL_STEPS}.
   */
  int runFlatSteps(
      @Nullable Object sentOwner, long from, @Nullable Object receivedOwner, long to, int call) {
    for (int i = 0; i < planned; i++) {
      if (!steps[i].action.runFlat(sentOwner, from, receivedOwner, to, call)) {
        return i;
      }
    }
    return ALL_STEPS;
  }

  /** Goes on with a call, after the steps that are {@code done}. */
  Schedule resume(boolean waitedFor, int callNumber, int done) {
    blocking = waitedFor;
    number = callNumber;
    started = done;
    settled = done;
    declined = waitedFor ? done : NONE;
    unattended = false;
    released = false;
    stalledTicks = 0;
    state = RUNNING;
    restart();
    return this;
  }

  // What algorithms ask.

  int rank() {
    return rank;
  }

  /** Returns the size of the group that is being addressed. */
  int size() {
    return size;
  }

  void address(Side side) {
    local = side == Side.LOCAL;
    size = local ? team().size() : team().remoteSize();
    rank = team().rank();
    if (subgroup != null) {
      subgroup = null;
    }
  }

  /** Has ranks refer to places among {@code members}, of which this rank has {@code place}. */
  void address(int[] members, int place) {
    subgroup = members;
    size = members.length;
    rank = place;
  }

  boolean isShort(long bytes) {
    return bytes <= pool.shortLimit;
  }

  boolean isLong(long bytes) {
    return bytes >= pool.longThreshold;
  }

  boolean isFew(int ranks) {
    return ranks <= pool.directRanks;
  }

  /** Returns whether blocks of this length should be forwarded together, in logarithmic rounds. */
  boolean bundles(long blockBytes) {
    return !isFew(size) && isShort(blockBytes);
  }

  boolean prefersStar() {
    return size > 2 && subgroup == null && team().prefersStar();
  }

  /** Returns how the ranks lie on hosts, or null unless it pays to work within each host first. */
  @Nullable Hosts hosts() {
    return subgroup == null ? team().hosts() : null;
  }

  /**
   * Adds to what the ranks must agree on, before any step. The phases of a call agree by its kind.
   */
  void agreeOn(long value) {
    if (!phase) {
      signature = CallSignature.with(signature, value);
    }
  }

  void agreeOnRoot(int root) {
    agreeOn(root < 0 ? rank() : root);
  }

  /** Returns the length of this rank's data in a call where that is the same on all. */
  long operandBytes() {
    return sent.isPresent() ? sent.total() : received.total();
  }

  void combineWith(Reduction operation) {
    sent.checkComputable();
    received.checkComputable();
    combineWith(operation, operandBytes());
  }

  void combineWith(Reduction operation, long bytes) {
    if (!phase) {
      signature = CallSignature.withReduction(signature, operation, bytes);
    }
    if (!operation.equals(reduction)) {
      reduction = operation;
    }
  }

  Reduction reduction() {
    return Objects.requireNonNull(reduction);
  }

  // The program's buffers as packed data.

  /**
   * Sends from a copy if the program passed the same memory twice. The standard forbids that, but
   * it works with arrays in Open MPI's bindings, which copy them.
   */
  void separate() {
    if (sent.overlaps(received)) {
      sent.moveTo(scratch.take(sent.total()));
    }
  }

  /** Returns this rank's operand of a reduction. */
  Packed input() {
    separate();
    return packed(sent.isPresent() ? sent : received);
  }

  /** Returns the place for the result of a reduction, which is the input if it works in place. */
  Packed output(Packed input) {
    return sent.isPresent() ? staging(received) : input;
  }

  /** Returns the data of a single block, which is copied only if it has gaps. */
  Packed packed(Blocks block) {
    Packed packed = block.inPlace();
    if (packed == null) {
      packed = scratch.take(block.total());
      pack(block, 0, packed, 0);
    }
    return packed;
  }

  /** Returns room for a single block's data, for {@link #deliver}: the block itself if possible. */
  Packed staging(Blocks block) {
    Packed packed = block.inPlace();
    return packed != null ? packed : scratch.take(block.total());
  }

  void deliver(Packed result, Blocks block) {
    if (!result.equals(block.inPlace())) {
      fence();
      unpack(result, 0, block, 0);
    }
  }

  // Steps.

  /** Holds later steps back until all earlier ones are over. */
  void fence() {
    fenced = true;
  }

  void send(Blocks blocks, int index, int peer) {
    send(blocks, index, blocks.bytes(index), peer);
  }

  void send(Store data, long at, long bytes, int peer) {
    if (bytes > 0) {
      message(Action.SEND, bytes, peer).from(data, at);
      add();
    }
  }

  void receive(Blocks blocks, int index, int peer) {
    receive(blocks, index, blocks.bytes(index), peer);
  }

  void receive(Store data, long at, long bytes, int peer) {
    if (bytes > 0) {
      message(Action.POST, bytes, peer).to(data, at, bytes);
      add();
    }
  }

  /**
   * Adds a receive that may be waited for at once, since no peer needs a later step to start first.
   */
  void collect(Store data, long at, long bytes, int peer) {
    if (bytes > 0) {
      message(Action.RECEIVE, bytes, peer).to(data, at, bytes);
      add();
    }
  }

  void collect(Blocks blocks, int index, int peer) {
    collect(blocks, index, blocks.bytes(index), peer);
  }

  /** Adds a receive and a fence. */
  void receiveAndWait(Store data, long at, long bytes, int peer) {
    collect(data, at, bytes, peer);
    fence();
  }

  /** Sends a barrier's token to one rank, and waits for one from another. */
  void passToken(Packed tokens, int to, int from) {
    send(tokens, Barrier.OUT, Barrier.TOKEN, to);
    receiveAndWait(tokens, Barrier.IN, Barrier.TOKEN, from);
  }

  /** Adds {@code out = message op right}, and a fence. */
  void receiveAsLeft(Packed right, long rightAt, Packed out, long outAt, long bytes, int peer) {
    receiveOperand(Action.RECEIVE_AS_LEFT, right, rightAt, out, outAt, bytes, peer);
  }

  /** Adds {@code out = left op message}, and a fence. */
  void receiveAsRight(Packed left, long leftAt, Packed out, long outAt, long bytes, int peer) {
    receiveOperand(Action.RECEIVE_AS_RIGHT, left, leftAt, out, outAt, bytes, peer);
  }

  void combine(
      Packed left, long leftAt, Packed right, long rightAt, Packed out, long outAt, long bytes) {
    if (bytes > 0) {
      next(Action.COMBINE, bytes).from(left, leftAt).other(right, rightAt).to(out, outAt, bytes);
      add();
    }
  }

  void copy(Packed from, long fromAt, Packed to, long toAt, long bytes) {
    if (!from.equals(to) || fromAt != toAt) {
      transfer(from, fromAt, bytes, to, toAt, bytes);
    }
  }

  void copy(Blocks from, int fromIndex, Blocks to, int toIndex) {
    copy(from, fromIndex, from.bytes(fromIndex), to, toIndex);
  }

  void copy(Store from, long at, long bytes, Blocks to, int index) {
    transfer(from, at, bytes, to, index, to.bytes(index));
  }

  void pack(Blocks from, int index, Packed to, long at) {
    transfer(from, index, from.bytes(index), to, at, from.bytes(index));
  }

  void unpack(Packed from, long at, Blocks to, int index) {
    copy(from, at, to.bytes(index), to, index);
  }

  // What steps ask.

  CollectiveKind kind() {
    return kind;
  }

  int number() {
    return number;
  }

  int signature() {
    return signature;
  }

  Convertor packer() {
    usedConvertors = true;
    return source;
  }

  Convertor unpacker() {
    usedConvertors = true;
    return target;
  }

  /** Returns room that is free again once the step that uses it is over. */
  Packed landing(long bytes) {
    landing = landing == null ? scratch.take(bytes) : scratch.reserve(landing, bytes);
    return landing;
  }

  boolean hasFailed() {
    return problem != null;
  }

  void recordError(MpiError cause) {
    if (problem == null) {
      problem = cause;
    }
  }

  /** Returns the error for a rank that will not do its part. */
  MpiError absenceOf(int peer, boolean inOtherCall) {
    MpiError loss = team().loss();
    if (loss != null) {
      return loss;
    }
    return inOtherCall
        ? ErrorClass.NOT_SAME.error(
            "the ranks disagree on this "
                + kind
                + ": rank "
                + peer
                + " made another call, or gave another root, count, datatype or operation")
        : ErrorClass.OTHER.error(
            "rank "
                + peer
                + " did not do its part of this "
                + kind
                + ": it met an error, or gave another root or count");
  }

  // What the monitor asks.

  boolean isUnderWay() {
    return state != IDLE && !isDone() && number != NO_NUMBER;
  }

  boolean hasSignature() {
    return planned > 0 || state == RUNNING;
  }

  /** Returns for how many ticks the same step has been waited for. */
  int countStalledTick() {
    stalledTicks = settled == settledAtTick && state == RUNNING ? stalledTicks + 1 : 0;
    settledAtTick = settled;
    return stalledTicks;
  }

  int stalledTicks() {
    return stalledTicks;
  }

  @Nullable Step firstUnsettled() {
    return settled < started ? steps[settled] : null;
  }

  /** Returns whether the call may still send to a process, or receive from it. */
  boolean mayYetServe(long process, boolean sending) {
    boolean may = phase || state == PLANNING;
    for (int i = settled; i < planned && !may; i++) {
      may = steps[i].exchangesWith(process, sending) && (i >= started || steps[i].isWaiting());
    }
    return may;
  }

  /**
   * Cancels messages that are not yet matched, the last first so that none takes another's place.
   */
  void cancelSteps(MpiError cause) {
    for (int i = started - 1; i >= settled; i--) {
      steps[i].cancel(cause);
    }
  }

  void cancelSteps(long process, boolean sending, MpiError cause) {
    for (int i = started - 1; i >= settled; i--) {
      if (steps[i].exchangesWith(process, sending)) {
        steps[i].cancel(cause);
      }
    }
  }

  private void receiveOperand(
      int side, Packed own, long ownAt, Packed out, long outAt, long bytes, int peer) {
    if (bytes > 0) {
      message(side, bytes, peer).from(own, ownAt).to(out, outAt, bytes);
      add();
    }
    fence();
  }

  private void transfer(Store from, long fromAt, long bytes, Store to, long toAt, long room) {
    if (bytes != 0 || room != 0) {
      next(Action.COPY, bytes).from(from, fromAt).to(to, toAt, room);
      add();
    }
  }

  private Action message(int stepKind, long bytes, int peer) {
    return next(stepKind, bytes)
        .peer(team().channel(local), subgroup == null ? peer : subgroup[peer]);
  }

  private Action next(int stepKind, long bytes) {
    if (planned == steps.length) {
      grow();
    }
    return steps[planned].action.define(stepKind, bytes);
  }

  private void grow() {
    steps = Arrays.copyOf(steps, Math.max(4, 2 * planned));
    for (int i = planned; i < steps.length; i++) {
      steps[i] = new Step(this);
    }
  }

  /** Adds the step whose action has just been defined, and starts it unless it must wait. */
  private void add() {
    Step step = steps[planned];
    step.waits = fenced;
    fenced = false;
    if (started != planned++) {
      return;
    }
    if (settled != started) {
      proceed();
    } else if (runsFlat(step.action)) {
      started = planned;
      settled = planned;
    } else {
      declined = started;
      proceed();
    }
  }

  /**
   * Does an action that is due with no operation, if it can. A blocking call with nothing
   * outstanding takes a message where the transport holds it.
   */
  private boolean runsFlat(Action action) {
    return (!action.isReceive()
            || (blocking && !unattended && !pool.worker.isProgressing() && settle()))
        && problem == null
        && action.runFlat(sent.owner(), sent.start(), received.owner(), received.start(), number);
  }

  private void endPlan() {
    if (state == PLANNING && cachedAs != null) {
      cachedAs.onPlanned();
    }
    state = RUNNING;
  }

  /** Starts what no fence holds back, and returns whether that was everything. */
  private boolean proceed() {
    for (; started < planned; started++) {
      Step step = steps[started];
      if (step.waits && !settle()) {
        return false;
      }
      try {
        if (started == declined || !runsFlat(step.action)) {
          step.start();
        }
      } catch (RuntimeException e) {
        recordError(MpiError.from(e));
      }
    }
    return true;
  }

  /** Returns whether all steps that have started are over. */
  private boolean settle() {
    for (; settled < started; settled++) {
      try {
        if (!steps[settled].settle()) {
          return false;
        }
      } catch (RuntimeException e) {
        recordError(MpiError.from(e));
      }
    }
    return true;
  }

  private void conclude() {
    sent.clear();
    received.clear();
    sentPieces.clear();
    receivedPieces.clear();
    if (usedConvertors) {
      usedConvertors = false;
      source.clear();
      target.clear();
    }
    if (problem != null) {
      if (phase) {
        team().notePhaseFailed(problem);
      }
      fail(problem);
      problem = null;
    } else {
      if (onSuccess != null) {
        onSuccess.run();
      }
      finish();
    }
    onSuccess = null;
    if (released) {
      recycle();
    }
  }

  private void recycle() {
    state = IDLE;
    if (cachedAs == null) {
      pool.giveBack(this);
    } else {
      pool.vacate(this);
      cachedAs.onIdle();
    }
  }
}
