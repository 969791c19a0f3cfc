package org.jbtl.system.soak;

import static org.jbtl.system.soak.Checks.check;
import static org.jbtl.system.soak.Checks.refused;

import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import mpi.Intracomm;
import mpi.MPI;
import mpi.MPIException;
import mpi.Message;
import mpi.Request;
import mpi.Status;

/**
 * A round of sends, cancels, probes and receives. The model is a list of messages in the order
 * sent.
 */
final class MessageModel {
  private static final int TAGS = 3;
  private static final int UNUSED_TAG = 9;

  private record Planned(
      int identity,
      int source,
      int destination,
      int tag,
      int count,
      boolean synchronous,
      boolean doomed) {}

  private record Posted(Planned message, Ints data, Request request) {}

  private final Intracomm comm;
  private final Intracomm control;
  private final SplittableRandom own;
  private final List<Planned> messages = new ArrayList<>();
  private final List<Planned> unreceived = new ArrayList<>();
  private final boolean cancels;

  MessageModel(Intracomm comm, Intracomm control, SplittableRandom plan, SplittableRandom own)
      throws MPIException {
    this.comm = comm;
    this.control = control;
    this.own = own;
    cancels = plan.nextBoolean();
    boolean flood = plan.nextInt(12) == 0;
    int base = plan.nextInt();
    int size = comm.getSize();
    for (int i = flood ? 400 * size : plan.nextInt(12 * size); i > 0; i--) {
      Planned message =
          new Planned(
              base + i,
              plan.nextInt(size),
              flood ? 0 : plan.nextInt(size),
              plan.nextInt(TAGS),
              flood ? plan.nextInt(700) : Ints.drawCount(plan),
              plan.nextInt(5) == 0,
              cancels && plan.nextInt(3) == 0);
      messages.add(message);
      if (message.destination == comm.getRank()) {
        unreceived.add(message);
      }
    }
  }

  void run() throws MPIException {
    List<Posted> posted = new ArrayList<>();
    while (!cancels && !unreceived.isEmpty() && own.nextInt(4) > 0) {
      Planned some = unreceived.get(own.nextInt(unreceived.size()));
      int tag = own.nextInt(4) == 0 ? MPI.ANY_TAG : some.tag;
      Planned message = takeFirst(some.source, tag);
      Ints data = Ints.blank(own, message.count + 2);
      posted.add(
          new Posted(
              message,
              data,
              comm.iRecv(data.buffer(), message.count + 1L, MPI.INT, some.source, tag)));
    }
    Request vain = comm.iRecv(new int[1], 1L, MPI.INT, MPI.ANY_SOURCE, UNUSED_TAG);
    Request[] sends = send();
    vain.cancel();
    check(vain.waitStatus().isCancelled(), "a receive that nothing fits was not cancelled");
    while (!unreceived.isEmpty()) {
      receiveOne();
    }
    for (Posted receive : posted) {
      verify(receive.message, receive.request.waitStatus(), receive.data);
    }
    Request.waitAll(sends);
    control.barrier();
    check(comm.iProbe(MPI.ANY_SOURCE, MPI.ANY_TAG) == null, "a message is left over");
  }

  /**
   * Starts this rank's sends and cancels some; the ranks then tell each other which were withdrawn.
   */
  private Request[] send() throws MPIException {
    Request[] sends = new Request[messages.size()];
    boolean[] withdrawn = new boolean[sends.length];
    List<Integer> later = new ArrayList<>();
    for (int i = 0; i < sends.length; i++) {
      Planned m = messages.get(i);
      if (m.source != comm.getRank()) {
        continue;
      }
      Object data = Ints.of(own, m.identity, m.count).buffer();
      if (own.nextInt(10) == 0) {
        refused(
            MPI.ERR_BUFFER, () -> comm.iSend(data, m.count + 1L, MPI.INT, m.destination, m.tag));
      }
      sends[i] =
          m.synchronous
              ? comm.isSend(data, m.count, MPI.INT, m.destination, m.tag)
              : comm.iSend(data, (long) m.count, MPI.INT, m.destination, m.tag);
      if (m.doomed && own.nextBoolean()) {
        later.add(i);
      } else if (m.doomed) {
        sends[i].cancel();
        withdrawn[i] = sends[i].waitStatus().isCancelled();
      }
    }
    for (int i : later) {
      sends[i].cancel();
    }
    for (int i : later) {
      withdrawn[i] = sends[i].waitStatus().isCancelled();
    }
    if (cancels) {
      control.allReduce(withdrawn, withdrawn.length, MPI.BOOLEAN, MPI.LOR);
    }
    for (int i = 0; i < withdrawn.length; i++) {
      Planned m = messages.get(i);
      check(withdrawn[i] || !m.doomed || !m.synchronous, "an unmatched synchronous send completed");
      if (withdrawn[i]) {
        unreceived.remove(m);
      }
    }
    return sends;
  }

  private void receiveOne() throws MPIException {
    Planned some = unreceived.get(own.nextInt(unreceived.size()));
    int source = own.nextInt(4) == 0 ? MPI.ANY_SOURCE : some.source;
    int tag = own.nextInt(4) == 0 ? MPI.ANY_TAG : some.tag;
    switch (own.nextInt(7)) {
      case 0 -> {
        Status seen = own.nextBoolean() ? comm.probe(source, tag) : comm.iProbe(source, tag);
        if (seen != null) {
          describes(seen, first(seen.getSource(), tag));
        }
      }
      case 1 -> {
        Message matched = new Message();
        Planned message = takeFirst(matched.mProbe(source, tag, comm).getSource(), tag);
        Ints data = Ints.blank(own, message.count + 1);
        verify(message, matched.mRecv(data.buffer(), message.count, MPI.INT), data);
      }
      case 2 -> {
        int room = first(some.source, tag).count - 1;
        Ints data = Ints.blank(own, room + 1);
        refused(
            room < 0 ? MPI.ERR_COUNT : MPI.ERR_TRUNCATE,
            () -> comm.recv(data.buffer(), room, MPI.INT, some.source, tag));
        if (room >= 0) {
          data.expect(takeFirst(some.source, tag).identity, room);
        }
      }
      default -> {
        int room =
            unreceived.stream()
                .filter(m -> fits(m, source, tag))
                .mapToInt(Planned::count)
                .max()
                .orElseThrow();
        Ints data = Ints.blank(own, room + 1);
        Status status = comm.recv(data.buffer(), room, MPI.INT, source, tag);
        check(source == MPI.ANY_SOURCE || source == status.getSource(), "another source");
        verify(takeFirst(status.getSource(), tag), status, data);
      }
    }
  }

  private Planned first(int source, int tag) {
    return unreceived.stream()
        .filter(m -> fits(m, source, tag))
        .findFirst()
        .orElseThrow(() -> new AssertionError("nothing is to come from " + source));
  }

  private Planned takeFirst(int source, int tag) {
    Planned message = first(source, tag);
    unreceived.remove(message);
    return message;
  }

  private static boolean fits(Planned message, int source, int tag) {
    return (source == MPI.ANY_SOURCE || source == message.source)
        && (tag == MPI.ANY_TAG || tag == message.tag);
  }

  private static void verify(Planned message, Status status, Ints data) throws MPIException {
    describes(status, message);
    data.expect(message.identity, message.count);
  }

  private static void describes(Status status, Planned message) throws MPIException {
    check(
        status.getSource() == message.source
            && status.getTag() == message.tag
            && status.getCount(MPI.INT) == message.count,
        "the status is not that of " + message);
  }
}
