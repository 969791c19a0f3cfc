package org.jbtl.system.soak;

import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import mpi.Intracomm;
import mpi.MPI;
import mpi.MPIException;
import mpi.Request;

/**
 * A round of collectives, in some of which one rank errs. A call that nobody gets wrong succeeds;
 * any other gives an error, or the data of that very call.
 */
final class CollectiveModel {
  private enum Kind {
    BARRIER,
    BCAST,
    REDUCE,
    ALL_REDUCE,
    SCAN,
    GATHER,
    SCATTER,
    ALL_GATHER,
    ALL_TO_ALL
  }

  private enum Fault {
    REFUSED,
    OTHER_ROOT,
    OTHER_COUNT,
    OTHER_KIND
  }

  private record Call(
      int identity, Kind kind, int count, int root, boolean blocking, boolean mayFail) {}

  private record Started(Call call, Ints result, Request request) {}

  private final Intracomm comm;
  private final SplittableRandom plan;
  private final SplittableRandom own;
  private final int rank;
  private final int size;
  private final List<Started> started = new ArrayList<>();

  CollectiveModel(Intracomm comm, SplittableRandom plan, SplittableRandom own) throws MPIException {
    this.comm = comm;
    this.plan = plan;
    this.own = own;
    rank = comm.getRank();
    size = comm.getSize();
  }

  void run() throws MPIException {
    for (int i = plan.nextInt(12); i > 0; i--) {
      boolean faulty = plan.nextInt(12) == 0;
      Call call = draw(faulty);
      Call wrong = withFault(call, Fault.values()[plan.nextInt(Fault.values().length)]);
      make(plan.nextInt(size) == rank && faulty ? wrong : call);
    }
    finish();
  }

  /** Does not return on the victim. */
  void runWhileLosing(int victim) throws MPIException {
    for (int i = 0, fatal = plan.nextInt(10); i < 30; i++) {
      if (i == fatal && rank == victim) {
        Runtime.getRuntime().halt(0);
      }
      make(draw(true));
    }
    finish();
  }

  private Call draw(boolean mayFail) {
    return new Call(
        plan.nextInt(),
        drawKind(),
        Ints.drawCount(plan),
        plan.nextInt(size),
        plan.nextInt(3) > 0,
        mayFail);
  }

  private Kind drawKind() {
    return Kind.values()[plan.nextInt(Kind.values().length)];
  }

  private Call withFault(Call call, Fault fault) {
    return new Call(
        call.identity,
        fault == Fault.OTHER_KIND ? drawKind() : call.kind,
        switch (fault) {
          case REFUSED -> -1;
          case OTHER_COUNT -> Ints.drawCount(plan);
          default -> call.count;
        },
        fault == Fault.OTHER_ROOT ? plan.nextInt(size) : call.root,
        call.blocking,
        true);
  }

  private void make(Call call) throws MPIException {
    int block = Math.max(0, call.count);
    Ints sent = Ints.of(own, call.identity + rank, size * block);
    Ints result =
        call.kind == Kind.BCAST && call.root == rank
            ? Ints.of(own, call.identity + rank, block)
            : Ints.blank(own, size * block + 1);
    try {
      if (call.blocking) {
        block(call, sent.buffer(), result.buffer());
      } else {
        started.add(new Started(call, result, start(call, sent.buffer(), result.buffer())));
        return;
      }
    } catch (MPIException e) {
      tolerate(call, e);
      return;
    }
    result.expect(i -> expected(call, i), call.toString());
  }

  private void finish() throws MPIException {
    while (!started.isEmpty()) {
      Started one = started.remove(own.nextInt(started.size()));
      try {
        one.request.waitFor();
        one.result.expect(i -> expected(one.call, i), one.call.toString());
      } catch (MPIException e) {
        tolerate(one.call, e);
      }
    }
  }

  private static void tolerate(Call call, MPIException error) throws MPIException {
    if (!call.mayFail || error.getErrorClass() == MPI.ERR_INTERN) {
      throw error;
    }
  }

  private void block(Call call, Object in, Object out) throws MPIException {
    int n = call.count;
    switch (call.kind) {
      case BARRIER -> comm.barrier();
      case BCAST -> comm.bcast(out, n, MPI.INT, call.root);
      case REDUCE -> comm.reduce(in, out, n, MPI.INT, MPI.SUM, call.root);
      case ALL_REDUCE -> comm.allReduce(in, out, n, MPI.INT, MPI.SUM);
      case SCAN -> comm.scan(in, out, n, MPI.INT, MPI.SUM);
      case GATHER -> comm.gather(in, n, MPI.INT, out, n, MPI.INT, call.root);
      case SCATTER -> comm.scatter(in, n, MPI.INT, out, n, MPI.INT, call.root);
      case ALL_GATHER -> comm.allGather(in, n, MPI.INT, out, n, MPI.INT);
      case ALL_TO_ALL -> comm.allToAll(in, n, MPI.INT, out, n, MPI.INT);
    }
  }

  private Request start(Call call, Object in, Object out) throws MPIException {
    int n = call.count;
    return switch (call.kind) {
      case BARRIER -> comm.iBarrier();
      case BCAST -> comm.iBcast(out, n, MPI.INT, call.root);
      case REDUCE -> comm.iReduce(in, out, n, MPI.INT, MPI.SUM, call.root);
      case ALL_REDUCE -> comm.iAllReduce(in, out, n, MPI.INT, MPI.SUM);
      case SCAN -> comm.iScan(in, out, n, MPI.INT, MPI.SUM);
      case GATHER -> comm.iGather(in, n, MPI.INT, out, n, MPI.INT, call.root);
      case SCATTER -> comm.iScatter(in, n, MPI.INT, out, n, MPI.INT, call.root);
      case ALL_GATHER -> comm.iAllGather(in, n, MPI.INT, out, n, MPI.INT);
      case ALL_TO_ALL -> comm.iAllToAll(in, n, MPI.INT, out, n, MPI.INT);
    };
  }

  private int expected(Call call, int i) {
    int n = call.count;
    boolean isRoot = rank == call.root;
    int filled =
        switch (call.kind) {
          case BARRIER -> 0;
          case BCAST, ALL_REDUCE, SCAN, SCATTER -> n;
          case REDUCE -> isRoot ? n : 0;
          case GATHER -> isRoot ? size * n : 0;
          case ALL_GATHER, ALL_TO_ALL -> size * n;
        };
    if (i >= filled) {
      return Ints.BLANK;
    }
    return switch (call.kind) {
      case BARRIER, BCAST -> Ints.value(call.identity + call.root, i);
      case REDUCE, ALL_REDUCE -> sum(call, size, i);
      case SCAN -> sum(call, rank + 1, i);
      case GATHER, ALL_GATHER -> Ints.value(call.identity + i / n, i % n);
      case SCATTER -> Ints.value(call.identity + call.root, rank * n + i);
      case ALL_TO_ALL -> Ints.value(call.identity + i / n, rank * n + i % n);
    };
  }

  private static int sum(Call call, int ranks, int i) {
    int sum = 0;
    for (int r = 0; r < ranks; r++) {
      sum += Ints.value(call.identity + r, i);
    }
    return sum;
  }
}
