package org.jbtl.system.soak;

import static org.jbtl.system.soak.Checks.refused;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;
import mpi.Intracomm;
import mpi.MPI;
import mpi.MPIException;
import mpi.Win;

/** A window's life of several epochs. The model is an array for each rank. */
final class WindowModel {
  private enum Sync {
    FENCE,
    LOCK,
    LOCK_ALL,
    POST
  }

  private enum Kind {
    PUT,
    GET,
    ADD
  }

  private record Planned(int identity, Kind kind, int origin, int target, int offset, int count) {
    boolean conflictsWith(Planned other) {
      return target == other.target
          && offset < other.offset + other.count
          && other.offset < offset + count
          && (kind != other.kind || kind == Kind.PUT);
    }
  }

  private final Intracomm comm;
  private final SplittableRandom plan;
  private final SplittableRandom own;
  private final int[][] model;
  private final Ints memory;
  private final Win win;

  WindowModel(Intracomm comm, SplittableRandom plan, SplittableRandom own) throws MPIException {
    this.comm = comm;
    this.plan = plan;
    this.own = own;
    int length = 1 + Ints.drawCount(plan);
    model = new int[comm.getSize()][length];
    Arrays.stream(model).forEach(cells -> Arrays.fill(cells, Ints.BLANK));
    memory = Ints.blank(own, length);
    win = new Win(memory.buffer(), length + own.nextInt(2), 1, MPI.INFO_NULL, comm);
    win.setErrhandler(MPI.ERRORS_RETURN);
  }

  void run() throws MPIException {
    for (int i = plan.nextInt(5); i > 0; i--) {
      epoch(Sync.values()[plan.nextInt(Sync.values().length)], drawAccesses());
      comm.barrier();
      win.lock(MPI.LOCK_SHARED, comm.getRank(), 0);
      int[] mine = model[comm.getRank()];
      memory.expect(at -> mine[at], "the window");
      win.unlock(comm.getRank());
      comm.barrier();
    }
    win.free();
  }

  private List<Planned> drawAccesses() {
    List<Planned> accesses = new ArrayList<>();
    for (int i = plan.nextInt(10 * model.length); i > 0; i--) {
      int count = Math.min(Ints.drawCount(plan), model[0].length);
      Planned access =
          new Planned(
              plan.nextInt(),
              Kind.values()[plan.nextInt(Kind.values().length)],
              plan.nextInt(model.length),
              plan.nextInt(model.length),
              plan.nextInt(model[0].length - count + 1),
              count);
      if (accesses.stream().noneMatch(access::conflictsWith)) {
        accesses.add(access);
      }
    }
    return accesses;
  }

  private void epoch(Sync sync, List<Planned> accesses) throws MPIException {
    switch (sync) {
      case FENCE -> win.fence(0);
      case LOCK -> refused(MPI.ERR_RMA_SYNC, () -> win.flush(0));
      case LOCK_ALL -> win.lockAll(0);
      case POST -> {
        win.post(comm.getGroup(), 0);
        win.start(comm.getGroup(), 0);
      }
    }
    List<Runnable> checks = new ArrayList<>();
    for (Planned access : accesses) {
      apply(access);
      if (access.origin != comm.getRank()) {
        continue;
      }
      if (sync == Sync.LOCK) {
        win.lock(own.nextBoolean() ? MPI.LOCK_SHARED : MPI.LOCK_EXCLUSIVE, access.target, 0);
      }
      start(access, checks);
      if (sync == Sync.LOCK) {
        win.unlock(access.target);
      } else if (sync == Sync.LOCK_ALL && own.nextBoolean()) {
        win.flush(access.target);
      }
    }
    switch (sync) {
      case FENCE -> win.fence(MPI.MODE_NOSUCCEED);
      case LOCK -> {}
      case LOCK_ALL -> win.unlockAll();
      case POST -> {
        win.complete();
        win.waitFor();
      }
    }
    checks.forEach(Runnable::run);
  }

  private void apply(Planned access) {
    int[] cells = model[access.target];
    for (int i = 0; access.kind != Kind.GET && i < access.count; i++) {
      cells[access.offset + i] =
          Ints.value(access.identity, i) + (access.kind == Kind.ADD ? cells[access.offset + i] : 0);
    }
  }

  private void start(Planned a, List<Runnable> checks) throws MPIException {
    if (own.nextInt(8) == 0) {
      refused(
          MPI.ERR_RMA_RANGE,
          () -> win.put(new int[2], 2, MPI.INT, a.target, model[0].length - 1, 2, MPI.INT));
    }
    Ints data = Ints.of(own, a.identity, a.count);
    switch (a.kind) {
      case PUT -> win.put(data.buffer(), a.count, MPI.INT, a.target, a.offset, a.count, MPI.INT);
      case ADD ->
          win.accumulate(
              data.buffer(), a.count, MPI.INT, a.target, a.offset, a.count, MPI.INT, MPI.SUM);
      case GET -> {
        win.get(data.buffer(), a.count, MPI.INT, a.target, a.offset, a.count, MPI.INT);
        checks.add(() -> data.expect(i -> model[a.target][a.offset + i], a.toString()));
      }
    }
  }
}
