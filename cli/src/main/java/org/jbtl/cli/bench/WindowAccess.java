package org.jbtl.cli.bench;

import mpi.Intracomm;
import mpi.MPI;
import mpi.MPIException;
import mpi.Win;

/** One access to a window, with the synchronisation that completes it. */
final class WindowAccess extends Workload {
  private final Data local = allocate(count);
  private final Data fetched = allocate(1);
  private final Data memory = allocate(count);
  private final Win window;
  private final boolean locksAll = benchmark != Benchmark.LOCK && benchmark != Benchmark.FENCE;
  private long steps;

  WindowAccess(Case timed, Intracomm ranksInvolved) throws MPIException {
    super(timed, ranksInvolved);
    local.write(0, count, 1, 1);
    if (benchmark == Benchmark.GET) {
      memory.write(0, count, 1, 2);
    }
    window =
        new Win(
            memory.buffer,
            memory.buffer instanceof double[] ? count : timed.bytes(),
            1,
            MPI.INFO_NULL,
            world);
    if (locksAll) {
      window.lockAll(0);
    }
  }

  @Override
  public void validate() throws MPIException {
    super.validate();
    world.barrier();
    window.sync();
    switch (benchmark) {
      case PUT, LOCK -> {
        if (rank == last || benchmark == Benchmark.LOCK) {
          check(memory.mismatch(0, count, 1, steps, 1));
        }
      }
      case ACCUMULATE -> check(memory.mismatch(0, count, 1, steps, steps));
      default -> {}
    }
    world.barrier();
  }

  @Override
  public void close() throws MPIException {
    if (locksAll) {
      window.unlockAll();
    }
    window.free();
  }

  @Override
  void step(long number) throws MPIException {
    steps = number + 1;
    switch (benchmark) {
      case PUT -> {
        if (rank == 0) {
          put(last);
          window.flush(last);
        }
      }
      case GET -> {
        if (rank == 0) {
          write(local, 0, 0);
          window.get(local.buffer, count, type, last, 0, count, type);
          window.flush(last);
          expect(local, 0, 2);
        }
      }
      case ACCUMULATE -> {
        window.accumulate(local.buffer, count, type, right, 0, count, type, MPI.SUM);
        window.flush(right);
      }
      case FETCHOP -> {
        window.fetchAndOp(local.buffer, fetched.buffer, type, right, 0, MPI.SUM);
        window.flush(right);
        expect(fetched, 0, number);
      }
      case LOCK -> {
        window.lock(MPI.LOCK_EXCLUSIVE, right, 0);
        put(right);
        window.unlock(right);
      }
      default -> {
        window.fence(0);
        put(right);
        window.fence(0);
        expect(memory, 0, steps);
      }
    }
  }

  private void put(int target) throws MPIException {
    write(local, 0, steps);
    window.put(local.buffer, count, type, target, 0, count, type);
  }
}
