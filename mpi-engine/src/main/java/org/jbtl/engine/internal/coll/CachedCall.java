package org.jbtl.engine.internal.coll;

import java.lang.ref.Reference;
import java.util.Objects;
import org.jbtl.engine.internal.datatype.FlatMemory;
import org.jbtl.engine.internal.datatype.TypeMap;
import org.jspecify.annotations.Nullable;

/**
 * The arguments of a collective call, with the schedule that was planned for them. Programs repeat
 * their calls, and a repetition on flat memory needs neither checks nor planning.
 */
@SuppressWarnings("ReferenceEquality") // none of the arguments has another equality
public final class CachedCall {
  private static final long MOST_SCRATCH = 128 * 1024;

  private enum Plan {
    NONE,
    REPEATABLE,
    NOT_REPEATABLE
  }

  /** The arguments about one buffer, and how much of it the schedule uses. */
  static final class Side {
    private @Nullable Class<?> bufferClass;
    private long count;
    private @Nullable TypeMap type;
    private final Layout layout = new Layout();
    private boolean used;
    private long total;

    /** All ones, unless the blocks count from the buffer's start. */
    private long fromOffset;

    private long bytes;

    boolean matches(@Nullable Class<?> someClass, long someCount, @Nullable TypeMap someType) {
      return someCount == count && someType == type && someClass == bufferClass;
    }

    void assign(@Nullable Class<?> newClass, long newCount, @Nullable TypeMap newType) {
      bufferClass = newClass;
      count = newCount;
      type = newType;
    }

    private void record(Blocks blocks) {
      used = blocks.isPresent();
      total = blocks.total();
      fromOffset = blocks.isEven() ? -1 : 0;
      bytes = used ? blocks.extent() : 0;
    }

    private long locate(@Nullable Object buffer, long offset, boolean writable) {
      return used ? FlatMemory.locate(buffer, offset & fromOffset, bytes, writable) : 0;
    }

    private void restore(Blocks blocks, @Nullable Object buffer, long offset, long start) {
      if (used) {
        blocks.describeAgain(buffer, offset, start, total);
      }
    }
  }

  final Side sent = new Side();
  final Side received = new Side();

  private final SchedulePool pool;
  private final Schedule schedule;
  private @Nullable Team team;
  private int form;
  private int root;
  private @Nullable Object operator;
  private Plan plan = Plan.NONE;

  @SuppressWarnings("this-escape") // the schedule only keeps the reference
  CachedCall(SchedulePool pool) {
    this.pool = pool;
    schedule = new Schedule(pool, this);
  }

  /**
   * Begins the call, and returns its schedule as {@link Team#schedule} does, which may be
   * {@linkplain Schedule#needsPlan planned} already. Returns null if a blocking call is over. A
   * call that works in place gives the buffer that it has for both.
   */
  public @Nullable Schedule begin(
      CollectiveKind kind,
      boolean blocking,
      @Nullable Object sentBuffer,
      long sentOffset,
      @Nullable Object receivedBuffer,
      long receivedOffset) {
    Team on = Objects.requireNonNull(team);
    if (plan != Plan.REPEATABLE || !schedule.isIdle()) {
      return beginAfresh(on, kind, blocking);
    }
    long from = sent.locate(sentBuffer, sentOffset, false);
    long to = received.locate(receivedBuffer, receivedOffset, true);
    if ((from | to) < 0
        || FlatMemory.overlap(sentBuffer, from, sent.bytes, receivedBuffer, to, received.bytes)) {
      return beginAfresh(on, kind, blocking);
    }
    // Until the counter advances, the monitor sees the call as yet to come.
    int number = on.counter.next();
    int done;
    try {
      done = blocking ? schedule.runFlatSteps(sentBuffer, from, receivedBuffer, to, number) : 0;
    } finally {
      on.counter.advance();
      Reference.reachabilityFence(sentBuffer);
      Reference.reachabilityFence(receivedBuffer);
    }
    if (done == Schedule.ALL_STEPS) {
      return null;
    }
    sent.restore(schedule.sent, sentBuffer, sentOffset, from);
    received.restore(schedule.received, receivedBuffer, receivedOffset, to);
    return pool.occupy(schedule).resume(blocking, number, done);
  }

  /** Returns whether a call with counts for each rank may {@link #begin} here. */
  public boolean admits(
      long sentOffset,
      int @Nullable [] sentCounts,
      int @Nullable [] sentDisplacements,
      long receivedOffset,
      int @Nullable [] receivedCounts,
      int @Nullable [] receivedDisplacements) {
    if (plan != Plan.NONE
        && sent.layout.is(sentOffset, sentCounts, sentDisplacements)
        && received.layout.is(receivedOffset, receivedCounts, receivedDisplacements)) {
      return true;
    }
    if (!schedule.isIdle() || (plan != Plan.NONE && !pool.cache().mayEvict())) {
      return false;
    }
    plan = Plan.NONE;
    return sent.layout.remember(sentOffset, sentCounts, sentDisplacements)
        && received.layout.remember(receivedOffset, receivedCounts, receivedDisplacements);
  }

  boolean isFor(Team someTeam, int someForm, int someRoot, @Nullable Object someOperator) {
    return someTeam == team && someOperator == operator && someForm == form && someRoot == root;
  }

  boolean isIdle() {
    return schedule.isIdle();
  }

  void assign(Team newTeam, int newForm, int newRoot, @Nullable Object newOperator) {
    team = newTeam;
    form = newForm;
    root = newRoot;
    operator = newOperator;
    plan = Plan.NONE;
  }

  void onPlanned() {
    sent.record(schedule.sent);
    received.record(schedule.received);
    boolean repeatable = schedule.isRepeatable() && schedule.scratch.isWithin(MOST_SCRATCH);
    plan = repeatable ? Plan.REPEATABLE : Plan.NOT_REPEATABLE;
  }

  void onIdle() {
    if (plan != Plan.REPEATABLE && !schedule.scratch.isWithin(MOST_SCRATCH)) {
      schedule.scratch.discard();
    }
  }

  private Schedule beginAfresh(Team on, CollectiveKind kind, boolean blocking) {
    if (plan != Plan.NONE || !schedule.isIdle()) {
      return on.schedule(kind, blocking);
    }
    var _ = schedule.scratch.reset();
    return on.begin(pool.occupy(schedule), kind, blocking);
  }
}
