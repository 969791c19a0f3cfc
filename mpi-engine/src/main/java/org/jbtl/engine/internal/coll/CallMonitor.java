package org.jbtl.engine.internal.coll;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jbtl.engine.MpiError;
import org.jbtl.engine.internal.ContextIds;
import org.jbtl.engine.internal.p2p.Channel;
import org.jbtl.engine.internal.p2p.CollectiveListener;
import org.jbtl.engine.internal.p2p.MessageLayer;
import org.jbtl.engine.internal.p2p.Notice;
import org.jbtl.engine.internal.p2p.UnexpectedMessage;
import org.jspecify.annotations.Nullable;

/**
 * Ends the waits of collective calls that have gone wrong on another rank, and clears up after
 * them.
 *
 * <p>A step that has waited for long asks its peer. The peer keeps the question until it can say
 * that the wait is in vain: it has left that call, or is in a different one. The step is then
 * cancelled. A call that goes well sends nothing extra unless it is slow.
 */
final class CallMonitor implements CollectiveListener {
  // The kinds of notice: a question about a receive or a send, with one of the answers added.
  private static final int ABOUT_SEND = 1;
  private static final int NOTHING_MORE = 2;
  private static final int OTHER_CALL = 4;

  private static final int TICKS_BEFORE_ASKING = 8;
  private static final int MOST_QUESTIONS_PER_TICK = 16;
  private static final int TICKS_PER_SWEEP = 64;
  private static final int MOST_FREED = 4096;

  private record Call(long communicator, int number) {}

  private final MessageLayer layer;
  private final List<Schedule> busy;
  private final Map<Long, CallCounter> counters = new HashMap<>();

  /** Peers may still ask about these, so they are forgotten only after many more. */
  private final ArrayDeque<Long> freed = new ArrayDeque<>();

  private final List<Notice> notices = new ArrayList<>();
  private long ticks;

  CallMonitor(MessageLayer layer, List<Schedule> busy) {
    this.layer = layer;
    this.busy = busy;
  }

  CallCounter open(long context) {
    CallCounter counter = new CallCounter();
    counters.put(communicatorOf(context), counter);
    return counter;
  }

  void close(long context) {
    freed.addLast(communicatorOf(context));
    if (freed.size() > MOST_FREED) {
      counters.remove(freed.removeFirst());
    }
  }

  int openCounters() {
    return counters.size() - freed.size();
  }

  @Override
  public void onNotice(Notice notice) {
    notices.add(notice);
  }

  @Override
  public boolean needsTicks() {
    for (Schedule schedule : busy) {
      if (schedule.isUnderWay() && schedule.stalledTicks() < TICKS_BEFORE_ASKING) {
        return true;
      }
    }
    return false;
  }

  @Override
  public void onTick() {
    for (int i = 0, asked = 0; i < busy.size(); i++) {
      Schedule schedule = busy.get(i);
      if (!schedule.isUnderWay()) {
        continue;
      }
      MpiError loss = schedule.team().loss();
      if (loss != null) {
        schedule.cancelSteps(loss); // the other ranks may have stopped receiving
      } else if (asked < MOST_QUESTIONS_PER_TICK
          && schedule.countStalledTick() == TICKS_BEFORE_ASKING) {
        asked += ask(schedule);
      }
    }
    if (!notices.isEmpty()) {
      answerNotices();
    }
    if (++ticks % TICKS_PER_SWEEP == 0) {
      discardLeftovers();
    }
  }

  private int ask(Schedule schedule) {
    Step step = schedule.firstUnsettled();
    if (step == null || step.pending() == null) {
      return 0;
    }
    Channel channel = step.action.channel();
    layer.send(
        new Notice(
            channel.processOf(step.action.peer()),
            channel.context(),
            step.action.peer(),
            schedule.number(),
            schedule.signature(),
            step.isSend() ? ABOUT_SEND : 0));
    return 1;
  }

  private void answerNotices() {
    Map<Call, Schedule> calls = callsUnderWay();
    notices.removeIf(
        notice ->
            settle(notice, calls.get(new Call(communicatorOf(notice.context()), notice.number()))));
  }

  /** Acts on a notice, and returns false if it is too early for that. */
  private boolean settle(Notice notice, @Nullable Schedule schedule) {
    boolean aboutSend = (notice.kind() & ABOUT_SEND) != 0;
    if (notice.kind() >= NOTHING_MORE) {
      if (schedule != null) {
        schedule.cancelSteps(
            notice.process(),
            aboutSend,
            schedule.absenceOf(notice.rank(), (notice.kind() & OTHER_CALL) != 0));
      }
      return true;
    }
    int answer;
    if (schedule == null) {
      answer = isOver(notice.context(), notice.number()) ? NOTHING_MORE : 0;
    } else if (schedule.hasSignature() && schedule.signature() != notice.signature()) {
      answer = OTHER_CALL;
    } else {
      answer = schedule.mayYetServe(notice.process(), !aboutSend) ? 0 : NOTHING_MORE;
    }
    if (answer != 0) {
      layer.send(
          new Notice(
              notice.process(),
              notice.context(),
              notice.rank(),
              notice.number(),
              0,
              notice.kind() | answer));
    }
    return answer != 0;
  }

  private void discardLeftovers() {
    List<UnexpectedMessage> early = layer.earlyCollectiveMessages();
    if (early.isEmpty()) {
      return;
    }
    Map<Call, Schedule> calls = callsUnderWay();
    for (UnexpectedMessage message : early) {
      if (isOver(message.context(), message.tag())
          && !calls.containsKey(new Call(communicatorOf(message.context()), message.tag()))) {
        layer.discard(message);
      }
    }
  }

  /** Says of a call with no schedule under way whether it is past, or will never be made. */
  private boolean isOver(long context, int number) {
    long communicator = communicatorOf(context);
    CallCounter counter = counters.get(communicator);
    return (counter != null && counter.isPast(number))
        || (layer.isFinalizing() && communicator != communicatorOf(ContextIds.FINALIZE));
  }

  private Map<Call, Schedule> callsUnderWay() {
    Map<Call, Schedule> calls = new HashMap<>();
    for (Schedule schedule : busy) {
      if (schedule.isUnderWay()) {
        calls.put(
            new Call(communicatorOf(schedule.team().channel(true).context()), schedule.number()),
            schedule);
      }
    }
    return calls;
  }

  private static long communicatorOf(long context) {
    return context >>> ContextIds.SHIFT;
  }
}
