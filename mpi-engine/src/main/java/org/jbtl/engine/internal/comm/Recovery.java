package org.jbtl.engine.internal.comm;

import java.nio.ByteBuffer;
import java.util.BitSet;
import java.util.Collection;
import java.util.HashSet;
import java.util.NavigableMap;
import java.util.Set;
import java.util.TreeMap;
import org.jbtl.btl.BtlException;
import org.jbtl.engine.ErrorClass;
import org.jbtl.engine.ProcessGroup;
import org.jbtl.engine.internal.Worker;
import org.jbtl.engine.internal.p2p.ControlMessages;

/**
 * How a context goes on after failures. Its members are its processes, with the leading group of an
 * intercommunicator first. The caller holds the worker's lock.
 */
public final class Recovery {
  private final Context context;
  private final Worker worker;
  private final ProcessGroup members;
  private final boolean leads;
  private final Set<Long> acknowledged = new HashSet<>();
  private final NavigableMap<Integer, Agreement> agreements = new TreeMap<>();
  private int next;

  Recovery(Context context) {
    this.context = context;
    worker = context.worker();
    leads = Contexts.leads(context);
    members =
        !context.isInter()
            ? context.group()
            : leads
                ? context.group().union(context.peers())
                : context.peers().union(context.group());
  }

  /** Revokes the context here, and soon on every member. */
  public void revoke() {
    if (!context.isRevoked()) {
      context.revokeLocally();
      worker
          .layer()
          .control()
          .spread(
              members,
              worker.peers().self(),
              ControlMessages.Topic.REVOCATION,
              ByteBuffer.allocate(Long.BYTES).putLong(context.id()).array());
    }
  }

  public boolean isRevoked() {
    return context.isRevoked();
  }

  /** Returns the members that are known to have failed, in the order in which that became known. */
  public ProcessGroup failed() {
    return ProcessGroup.of(
        worker.layer().lostProcesses().stream()
            .mapToLong(process -> process)
            .filter(process -> members.rankOf(process) >= 0)
            .toArray());
  }

  /**
   * Acknowledges up to the first {@code count} of {@link #failed}, and returns how many have been
   * so far.
   */
  public int acknowledge(int count) {
    if (count < 0) {
      throw ErrorClass.ARG.error("the number of failures to acknowledge is negative: " + count);
    }
    ProcessGroup failed = failed();
    for (int i = 0; i < Math.min(count, failed.size()); i++) {
      acknowledged.add(failed.processAt(i));
      worker.contexts().noteRecovery();
    }
    context.pointToPoint().acknowledge(acknowledged);
    return acknowledged.size();
  }

  /**
   * Returns the bitwise and of the survivors' flags; on an intercommunicator, of the remote ones'.
   * Fails on all or on none.
   */
  public int agree(int flag) {
    Vote decision = decide(flag);
    BitSet unexpected = (BitSet) decision.failed().clone();
    unexpected.andNot(decision.acknowledged());
    if (!unexpected.isEmpty()) {
      throw ErrorClass.PROC_ABORTED.error(
          "not every rank has acknowledged the failure of "
              + worker.peers().describe(members.processAt(unexpected.nextSetBit(0))));
    }
    return (int) (context.isInter() && leads ? decision.flags() : decision.flags() >> Integer.SIZE);
  }

  /** Returns a context of the survivors, in their order. */
  public Context shrink() {
    Vote decision = decide(-1);
    ProcessGroup failed = members.include(decision.failed().stream().toArray());
    worker.contexts().noteRecovery();
    return new Context(
            worker,
            context.group().difference(failed),
            context.isInter() ? context.peers().difference(failed) : null,
            null)
        .open(decision.contextId());
  }

  /** Casts this rank's vote in the next agreement, which progress then finishes. */
  public Agreement start(int flag) {
    // Every survivor has entered the last agreement, and so needs none before it.
    agreements.headMap(next - 1).clear();
    Agreement agreement = numbered(next++);
    long flags =
        leads
            ? (long) flag << Integer.SIZE | 0xFFFF_FFFFL
            : -1L << Integer.SIZE | Integer.toUnsignedLong(flag);
    agreement.enter(
        new Vote(flags, Contexts.newId(context), lostMembers(), placesOf(acknowledged)));
    worker.track(agreement);
    return agreement;
  }

  void onControl(ControlMessages.Topic topic, long process, ByteBuffer body) {
    if (topic == ControlMessages.Topic.REVOCATION) {
      revoke();
      return;
    }
    int number = body.getInt();
    if (number >= next || agreements.containsKey(number)) {
      numbered(number).onMessage(members.rankOf(process), body);
    }
  }

  BitSet lostMembers() {
    return placesOf(worker.layer().lostProcesses());
  }

  private Vote decide(int flag) {
    Agreement agreement = start(flag);
    worker.await(agreement);
    Vote decision = agreement.decision();
    for (int member : decision.failed().stream().toArray()) {
      long process = members.processAt(member);
      if (process == worker.peers().self()) {
        throw ErrorClass.PROC_ABORTED.error(
            "the other ranks have lost this one, and go on without it");
      }
      worker
          .layer()
          .endpointTo(process)
          .fail(BtlException.Reason.PEER_LOST, "the ranks have agreed that it has failed", null);
      worker.awaitUntil(() -> worker.layer().isLost(process), () -> "the end of a connection");
    }
    return decision;
  }

  private Agreement numbered(int number) {
    return agreements.computeIfAbsent(number, _ -> new Agreement(context, members, number));
  }

  private BitSet placesOf(Collection<Long> processes) {
    BitSet places = new BitSet();
    processes.stream().mapToInt(members::rankOf).filter(place -> place >= 0).forEach(places::set);
    return places;
  }
}
